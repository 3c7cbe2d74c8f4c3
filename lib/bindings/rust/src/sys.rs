//! The declarations of `<shallownn/nn.h>`, in its order. A test holds them to the header.
#![allow(non_camel_case_types)]

use std::ffi::{c_char, c_void};

pub type nn_status = i32;
pub type nn_progress_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, fraction: f64, epochs: i64, loss: f64) -> i32>;

pub const NN_OK: i32 = 0;
pub const NN_ERROR_ARGUMENT: i32 = 1;
pub const NN_ERROR_OPTION: i32 = 2;
pub const NN_ERROR_DATA: i32 = 3;
pub const NN_ERROR_STATE: i32 = 4;
pub const NN_ERROR_LIMIT: i32 = 5;
pub const NN_ERROR_MEMORY: i32 = 6;
pub const NN_ERROR_NUMERIC: i32 = 7;
pub const NN_ERROR_DIVERGED: i32 = 8;
pub const NN_ERROR_CANCELLED: i32 = 9;
pub const NN_ERROR_IO: i32 = 10;
pub const NN_ERROR_FORMAT: i32 = 11;
pub const NN_ERROR_VERSION: i32 = 12;

pub const NN_F32: i32 = 1;
pub const NN_F64: i32 = 2;
pub const NN_I32: i32 = 3;
pub const NN_I64: i32 = 4;
pub const NN_U8: i32 = 5;

pub const NN_DENSE: i32 = 1;
pub const NN_CSR32: i32 = 2;
pub const NN_CSR64: i32 = 3;

pub const NN_PERCEPTRON: i32 = 1;
pub const NN_MLP: i32 = 2;
pub const NN_ELM: i32 = 3;

pub const NN_CLONE_ALL: i32 = 0;
pub const NN_CLONE_SERVING: i32 = 1;
pub const NN_CLONE_EMPTY: i32 = 2;

pub const NN_UNSEEN: i32 = -1;

pub const NN_CONTINUE: i32 = 0;
pub const NN_STOP: i32 = 1;
pub const NN_CANCEL: i32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct nn_matrix {
    pub format: i32,
    pub r#type: i32,
    pub rows: i64,
    pub cols: i64,
    pub values: *const c_void,
    pub row_stride: i64,
    pub col_stride: i64,
    pub row_starts: *const c_void,
    pub col_indices: *const c_void,
    pub n_values: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct nn_output {
    pub r#type: i32,
    pub rows: i64,
    pub cols: i64,
    pub values: *mut c_void,
}

#[repr(C)]
pub struct nn_model([u8; 0]);

#[repr(C)]
pub struct nn_fit_context([u8; 0]);

extern "C" {
    pub fn nn_library_version() -> *const c_char;
    pub fn nn_build_info() -> *const c_char;
    pub fn nn_last_error() -> *const c_char;

    pub fn nn_model_create(kind: i32, model: *mut *mut nn_model) -> nn_status;
    pub fn nn_model_destroy(model: *mut nn_model);
    pub fn nn_model_clone(
        model: *const nn_model,
        parts: i32,
        copy: *mut *mut nn_model,
    ) -> nn_status;

    pub fn nn_set_int(model: *mut nn_model, key: *const c_char, value: i64) -> nn_status;
    pub fn nn_set_real(model: *mut nn_model, key: *const c_char, value: f64) -> nn_status;
    pub fn nn_set_text(model: *mut nn_model, key: *const c_char, value: *const c_char)
        -> nn_status;
    pub fn nn_get_int(model: *const nn_model, key: *const c_char, value: *mut i64) -> nn_status;
    pub fn nn_get_real(model: *const nn_model, key: *const c_char, value: *mut f64) -> nn_status;
    pub fn nn_get_text(
        model: *const nn_model,
        key: *const c_char,
        text: *mut c_char,
        capacity: i64,
    ) -> nn_status;
    pub fn nn_get_array(
        model: *const nn_model,
        key: *const c_char,
        values: *const nn_output,
        length: *mut i64,
    ) -> nn_status;
    pub fn nn_describe_key(
        kind: i32,
        index: i64,
        key: *mut *const c_char,
        help: *mut *const c_char,
        is_option: *mut i32,
    ) -> nn_status;
    pub fn nn_set_names(
        model: *mut nn_model,
        list: *const c_char,
        names: *const *const c_char,
        count: i64,
    ) -> nn_status;
    pub fn nn_get_names(
        model: *const nn_model,
        list: *const c_char,
        names: *mut *const *const c_char,
        count: *mut i64,
    ) -> nn_status;

    pub fn nn_set_categories(
        model: *mut nn_model,
        column: i64,
        levels: *const *const c_char,
        count: i64,
    ) -> nn_status;
    pub fn nn_get_categories(
        model: *const nn_model,
        column: i64,
        levels: *mut *const *const c_char,
        count: *mut i64,
    ) -> nn_status;
    pub fn nn_category_code(
        model: *const nn_model,
        column: i64,
        level: *const c_char,
        code: *mut i64,
    ) -> nn_status;

    pub fn nn_fit_context_create(context: *mut *mut nn_fit_context) -> nn_status;
    pub fn nn_fit_context_destroy(context: *mut nn_fit_context);
    pub fn nn_fit_context_set_weights(
        context: *mut nn_fit_context,
        weights: *const nn_matrix,
    ) -> nn_status;
    pub fn nn_fit_context_set_class_weights(
        context: *mut nn_fit_context,
        labels: *const nn_matrix,
        weights: *const nn_matrix,
    ) -> nn_status;
    pub fn nn_fit_context_set_groups(
        context: *mut nn_fit_context,
        groups: *const nn_matrix,
    ) -> nn_status;
    pub fn nn_fit_context_set_validation(
        context: *mut nn_fit_context,
        x: *const nn_matrix,
        y: *const nn_matrix,
    ) -> nn_status;
    pub fn nn_fit_context_set_progress(
        context: *mut nn_fit_context,
        progress: nn_progress_fn,
        user: *mut c_void,
    ) -> nn_status;
    pub fn nn_fit(
        model: *mut nn_model,
        x: *const nn_matrix,
        y: *const nn_matrix,
        context: *const nn_fit_context,
    ) -> nn_status;
    pub fn nn_partial_fit(
        model: *mut nn_model,
        x: *const nn_matrix,
        y: *const nn_matrix,
        context: *const nn_fit_context,
    ) -> nn_status;
    pub fn nn_merge(model: *mut nn_model, other: *const nn_model) -> nn_status;
    pub fn nn_solve(model: *mut nn_model) -> nn_status;

    pub fn nn_predict(
        model: *const nn_model,
        x: *const nn_matrix,
        predictions: *const nn_output,
    ) -> nn_status;
    pub fn nn_predict_scores(
        model: *const nn_model,
        x: *const nn_matrix,
        scores: *const nn_output,
    ) -> nn_status;
    pub fn nn_predict_proba(
        model: *const nn_model,
        x: *const nn_matrix,
        probabilities: *const nn_output,
    ) -> nn_status;
    pub fn nn_predict_interval(
        model: *const nn_model,
        x: *const nn_matrix,
        level: f64,
        lower: *const nn_output,
        upper: *const nn_output,
    ) -> nn_status;
    pub fn nn_transform(
        model: *const nn_model,
        x: *const nn_matrix,
        hidden: *const nn_output,
    ) -> nn_status;
    pub fn nn_predict_row_f32(
        model: *const nn_model,
        row: *const f32,
        cols: i64,
        label: *mut i64,
        scores: *mut f32,
        n_scores: i64,
    ) -> nn_status;
    pub fn nn_predict_row_f64(
        model: *const nn_model,
        row: *const f64,
        cols: i64,
        label: *mut i64,
        scores: *mut f64,
        n_scores: i64,
    ) -> nn_status;

    pub fn nn_get_layer_shape(
        model: *const nn_model,
        layer: i64,
        n_inputs: *mut i64,
        n_units: *mut i64,
    ) -> nn_status;
    pub fn nn_get_layer(
        model: *const nn_model,
        layer: i64,
        weights: *const nn_output,
        biases: *const nn_output,
    ) -> nn_status;
    pub fn nn_set_layer(
        model: *mut nn_model,
        layer: i64,
        weights: *const nn_matrix,
        biases: *const nn_matrix,
    ) -> nn_status;
    pub fn nn_set_labels(model: *mut nn_model, labels: *const nn_matrix) -> nn_status;

    pub fn nn_model_save(model: *const nn_model, path: *const c_char) -> nn_status;
    pub fn nn_model_load(path: *const c_char, model: *mut *mut nn_model) -> nn_status;
    pub fn nn_model_save_memory(
        model: *const nn_model,
        bytes: *mut c_void,
        capacity: i64,
        size: *mut i64,
    ) -> nn_status;
    pub fn nn_model_load_memory(
        bytes: *const c_void,
        size: i64,
        model: *mut *mut nn_model,
    ) -> nn_status;
    pub fn nn_export_c(
        model: *const nn_model,
        prefix: *const c_char,
        path: *const c_char,
    ) -> nn_status;

    pub fn nn_accuracy(
        truth: *const nn_matrix,
        predicted: *const nn_matrix,
        accuracy: *mut f64,
    ) -> nn_status;
    pub fn nn_confusion_matrix(
        truth: *const nn_matrix,
        predicted: *const nn_matrix,
        labels: *const nn_matrix,
        counts: *const nn_output,
    ) -> nn_status;
    pub fn nn_rmse(
        truth: *const nn_matrix,
        predicted: *const nn_matrix,
        rmse: *mut f64,
    ) -> nn_status;
    pub fn nn_r2(truth: *const nn_matrix, predicted: *const nn_matrix, r2: *mut f64) -> nn_status;
}

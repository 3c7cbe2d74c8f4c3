use crate::{assert_fails, linear};
use shallownn::{ErrorKind, Matrix, Result};

/// What `linear` gives for the rows (1, 2), (0, 0) and (0, 3).
const EXPECTED: [f64; 6] = [121.0, 242.0, 100.0, 200.0, 130.0, 260.0];

#[test]
fn every_layout_and_type_gives_the_same_rows() -> Result<()> {
    let model = linear()?;
    let vec = vec![[1.0f32, 2.0], [0.0, 0.0], [0.0, 3.0]];
    for view in [
        Matrix::from(&vec),
        Matrix::from(&[[1u8, 2], [0, 0], [0, 3]]),
        Matrix::row_major(&[1i64, 2, 0, 0, 0, 3], 3, 2)?,
        Matrix::column_major(&[1, 0, 0, 2, 0, 3], 3, 2)?,
        Matrix::strided(&[3.0, 0.0, 9.0, 0.0, 0.0, 9.0, 2.0, 1.0], 7, (3, 2), (-3, -1))?,
        Matrix::csr(&[2.0, 1.0, 3.0], &[0, 2, 2, 3], &[1, 0, 1], 2)?,
        Matrix::csr(&[1, 2, 1, 2], &[0usize, 2, 2, 4], &[0, 1, 1, 1], 2)?,
    ] {
        assert_eq!((view.rows(), view.cols()), (3, 2));
        assert_eq!(model.predict::<f64>(view)?.values(), EXPECTED, "{view:?}");
    }
    Ok(())
}

#[test]
fn a_strided_view_is_made_exactly_when_it_stays_in_its_slice() {
    let values = [0.0; 7];
    for (first, rows, cols) in (0..9).flat_map(|first| (0..16).map(move |n| (first, n / 4, n % 4)))
    {
        for (down, across) in (0..49).map(|n| (n / 7 - 3, n % 7 - 3)) {
            let mut indices =
                (0..rows).flat_map(|i| (0..cols).map(move |j| first + i * down + j * across));
            let view = Matrix::strided(
                &values,
                first as usize,
                (rows as usize, cols as usize),
                (down, across),
            );
            assert_eq!(view.is_ok(), indices.all(|index| (0..7).contains(&index)));
        }
    }
}

#[test]
fn malformed_views_are_refused() -> Result<()> {
    let (values, argument) = ([1.0; 4], ErrorKind::Argument);
    assert_fails(Matrix::row_major(&values, 1, 3), argument, "4 values");
    assert_fails(Matrix::column_major(&values, usize::MAX / 2 + 3, 2), argument, "4 values");
    assert_fails(Matrix::strided(&values, 0, (5, 1), (isize::MIN, 1)), argument, "leaves");
    assert_fails(Matrix::csr(&values, &[0, 4], &[0, 1], 2), argument, "2 indices");
    assert_fails(Matrix::csr(&values, &[], &[0; 4], 2), argument, "0 starts");

    let model = linear()?;
    let past_the_end = Matrix::csr(&[1.0], &[0, 2], &[0], 2)?;
    let huge_column = Matrix::csr(&[1.0], &[0, 1], &[u32::MAX], 2)?;
    let endless = Matrix::strided(&values, 0, (usize::MAX, 2), (0, 1))?;
    assert_fails(model.predict::<f64>(past_the_end), argument, "row_starts");
    assert_fails(model.predict::<f64>(huge_column), argument, "column");
    assert_fails(model.predict::<f64>(endless), ErrorKind::Memory, "no memory");
    Ok(())
}

#[test]
fn no_rows_give_an_empty_table() -> Result<()> {
    let table = linear()?.predict::<f64>(&Vec::<[f64; 2]>::new())?;
    assert_eq!((table.rows(), table.cols(), table.iter().len()), (0, 2, 0));
    Ok(())
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarray_goes_in_and_comes_out() -> Result<()> {
    use ndarray::{array, s, Array2};

    let model = linear()?;
    let rows = array![[1.0, 2.0], [0.0, 0.0], [0.0, 3.0]];
    let mirrored = array![[0, 9, 0, 9, 1], [3, 9, 0, 9, 2]];
    let expected = Array2::from_shape_vec((3, 2), EXPECTED.to_vec()).unwrap();
    assert_eq!(Array2::from(model.predict::<f64>(&rows)?), expected);
    assert_eq!(model.predict::<f64>(mirrored.slice(s![.., ..;-2]).t())?.values(), EXPECTED);
    assert_eq!(shallownn::metrics::accuracy(rows.column(1), &array![2, 0, 3])?, 1.0);
    Ok(())
}

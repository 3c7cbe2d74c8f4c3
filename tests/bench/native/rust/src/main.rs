//! Times one call of the crate. Its arguments are those of ../calls.c.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use shallownn::{Matrix, Model};

/// The rows that a loop of predictions goes round, as in work.py.
const SINGLE_ROWS: usize = 1000;

fn read_floats(path: &str) -> std::io::Result<Vec<f32>> {
    let float = |b: &[u8]| f32::from_ne_bytes([b[0], b[1], b[2], b[3]]);
    Ok(fs::read(path)?.chunks_exact(4).map(float).collect())
}

/// The seconds for a call, over `least` seconds that follow a first call.
fn time<T>(least: f64, mut call: impl FnMut() -> shallownn::Result<T>) -> shallownn::Result<f64> {
    // OpenBLAS's threads spin for a moment after it loads.
    thread::sleep(Duration::from_millis(150));
    call()?;
    let (start, mut calls) = (Instant::now(), 0.0);
    loop {
        black_box(call()?);
        calls += 1.0;
        let elapsed = start.elapsed().as_secs_f64();
        if elapsed >= least {
            return Ok(elapsed / calls);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [least, call, rows, cols, x, y, path, other, result] = &arguments[..] else {
        return Err("usage: calls SECONDS CALL ROWS COLS X Y MODEL OTHER RESULT".into());
    };
    let (least, rows, cols) = (least.parse()?, rows.parse()?, cols.parse()?);
    let (features, targets) = (read_floats(x)?, read_floats(y)?);
    let x = Matrix::row_major(&features, rows, cols)?;
    let y = Matrix::row_major(&targets, rows, 1)?;
    let mut model = Model::load(path)?;

    let seconds = match call.as_str() {
        "fit" => time(least, || model.fit(x, y))?,
        "partial_fit" => time(least, || model.partial_fit(x, y))?,
        "merge" => {
            let other = Model::load(other)?;
            time(least, || model.merge(&other))?
        }
        "predict_row" => {
            let count = SINGLE_ROWS.min(rows);
            let each = || features.chunks_exact(cols).take(count);
            let predict = |row: &[f32]| model.predict_row(row).map(drop);
            time(least, || each().try_for_each(predict))? / count as f64
        }
        "predict" => time(least, || model.predict::<f32>(x))?,
        "scores" => time(least, || model.predict_scores::<f32>(x))?,
        "proba" => time(least, || model.predict_proba::<f32>(x))?,
        "interval" => time(least, || model.predict_interval::<f32>(x, 0.95))?,
        "transform" => time(least, || model.transform::<f32>(x))?,
        "save" => time(least, || model.save(result))?,
        "load" => time(least, || Model::load(path))?,
        _ => return Err("no such call".into()),
    };
    println!("{seconds}");
    Ok(model.save(result)?)
}

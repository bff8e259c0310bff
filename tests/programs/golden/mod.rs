//! Golden-image tests: each folder in `tests/golden` is drawn and compared with the pictures in its `expected` folder.

mod case;
mod compare;
mod models;
mod transition;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use case::{Case, Picture};
use compare::{DEFAULT_TOLERANCE, Difference, read_png, write_png};
use image::RgbImage;
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::desktop::{WALLD, command_in};

const FAILURES: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/golden");
/// The other tests run at the same time, and some of them have deadlines.
const MAX_THREADS: usize = 4;

#[test]
fn every_case_draws_its_expected_pictures() {
    // The pictures of an earlier run would look like failures of this one.
    if Path::new(FAILURES).exists() {
        fs::remove_dir_all(FAILURES).unwrap();
    }
    let folders = case::folders();
    assert!(!folders.is_empty(), "there are no cases");
    let waiting = Mutex::new(folders.iter());
    let failures = Mutex::new(Vec::new());
    let next = || waiting.lock().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, |count| count.get().min(MAX_THREADS)) {
            scope.spawn(|| {
                while let Some(folder) = next() {
                    let errors = Case::read(folder).and_then(|case| check(&case)).unwrap_or_else(|error| vec![error]);
                    let name = folder.file_name().unwrap().display();
                    failures.lock().extend(errors.iter().map(|error| format!("{name}: {error:#}")));
                }
            });
        }
    });
    let mut failures = failures.into_inner();
    failures.sort();
    assert!(
        failures.is_empty(),
        "{}\nIf the new pictures are right, renew them with `WALLD_UPDATE=1 scripts/test golden::`.",
        failures.join("\n")
    );
}

/// Returns what is wrong with each picture of a case.
fn check(case: &Case) -> Result<Vec<anyhow::Error>> {
    let renews = std::env::var_os("WALLD_UPDATE").is_some();
    let home = TempDir::new()?;
    let scene = case.assemble(&home.path().join("scene"))?;
    let mut errors = Vec::new();
    for (name, picture) in &case.pictures {
        let outcome = draw(&home, &scene, picture).and_then(|drawn| check_picture(case, name, &drawn, renews));
        errors.extend(outcome.with_context(|| name.clone()).err());
    }
    for stale in case.stale_pictures() {
        if renews {
            fs::remove_file(stale)?;
        } else {
            errors.push(anyhow!("case.toml does not list {}", stale.display()));
        }
    }
    Ok(errors)
}

/// Draws a picture in each way that must give the same result, and names the ways.
fn draw(home: &TempDir, scene: &Path, picture: &Picture) -> Result<[(&'static str, RgbImage); 2]> {
    match &picture.transition {
        Some(transition) => transition::draw(scene, transition),
        None => Ok([
            ("reuse", render(home, scene, picture, &[])?),
            ("no-reuse", render(home, scene, picture, &["--no-reuse"])?),
        ]),
    }
}

fn render(home: &TempDir, scene: &Path, picture: &Picture, flags: &[&str]) -> Result<RgbImage> {
    let file = home.path().join("actual.png");
    let mut command = command_in(home, WALLD);
    let output = command.arg("render").arg(scene).arg("-o").arg(&file).args(picture.options()).args(flags).output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "walld render failed: {log}");
    // A gap or a script error would leave out what the case is there to show. Drivers may print lines of their own.
    ensure!(
        !log.lines().any(|line| matches!(line.split_whitespace().next(), Some("WARN" | "ERROR"))),
        "walld render warned: {log}"
    );
    read_png(&file)
}

fn check_picture(case: &Case, name: &str, drawn: &[(&str, RgbImage)], renews: bool) -> Result<()> {
    let file = case.expected(name);
    let (_, first) = &drawn[0];
    let tolerance = case.tolerance.unwrap_or(DEFAULT_TOLERANCE);
    let mut expected = read_png(&file);
    // A picture that still passes is kept, so that renewing on another driver changes only what has to change.
    if renews && !expected.as_ref().is_ok_and(|expected| Difference::between(expected, first, tolerance).is_tolerated())
    {
        write_png(&file, first)?;
        expected = Ok(first.clone());
    }
    let failure = |way: &str, kind: &str| Path::new(FAILURES).join(&case.name).join(format!("{name}.{way}.{kind}.png"));
    for (way, actual) in drawn {
        let difference = expected.as_ref().map(|expected| Difference::between(expected, actual, tolerance));
        if difference.as_ref().is_ok_and(Difference::is_tolerated) {
            continue;
        }
        let actual_file = failure(way, "actual");
        write_png(&actual_file, actual)?;
        match difference {
            Ok(difference) => {
                let difference_file = failure(way, "difference");
                write_png(&difference_file, &difference.picture())?;
                bail!("{difference}\n  {}\n  {}", actual_file.display(), difference_file.display());
            }
            Err(error) => bail!("{error:#}\n  {}", actual_file.display()),
        }
    }
    Ok(())
}

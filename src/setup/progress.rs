//! Makes the changes of a setup, unless it is a dry run, and prints each of them.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::{Context, Result};
use walld_base::text::printable;

pub struct Progress {
    is_dry_run: bool,
    has_changed: bool,
    left_to_do: Vec<String>,
}

impl Progress {
    pub fn new(is_dry_run: bool) -> Self {
        Self { is_dry_run, has_changed: false, left_to_do: Vec::new() }
    }

    pub fn is_dry_run(&self) -> bool {
        self.is_dry_run
    }

    /// Takes the verb in its plain and its past form, and the rest of the sentence.
    pub async fn change(
        &mut self,
        [plain, past]: [&str; 2],
        what: &str,
        run: impl AsyncFnOnce() -> Result<()>,
    ) -> Result<()> {
        self.has_changed = true;
        let plain = plain.to_lowercase();
        if self.is_dry_run {
            return print(&format!("Would {plain} {what}."));
        }
        run().await.with_context(|| format!("cannot {plain} {what}"))?;
        print(&format!("{past} {what}."))
    }

    /// Returns whether the file has to change.
    pub async fn write_file(&mut self, path: &Path, text: &str) -> Result<bool> {
        if std::fs::read_to_string(path).is_ok_and(|old| old == text) {
            return Ok(false);
        }
        let write = async || {
            std::fs::create_dir_all(path.parent().unwrap_or(path))?;
            Ok(std::fs::write(path, text)?)
        };
        self.change(["Write", "Wrote"], &path.display().to_string(), write).await?;
        Ok(true)
    }

    pub async fn remove(&mut self, path: &Path) -> Result<()> {
        let remove =
            async || Ok(if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }?);
        self.change(["Remove", "Removed"], &path.display().to_string(), remove).await
    }

    pub fn leave_to_user(&mut self, task: impl Into<String>) {
        self.left_to_do.push(task.into());
    }

    pub fn finish(self, if_unchanged: &str) -> Result<()> {
        if !self.has_changed {
            print(if_unchanged)?;
        }
        if !self.left_to_do.is_empty() {
            print("\nLeft to do:")?;
        }
        self.left_to_do.iter().try_for_each(|task| print(&format!("- {task}")))
    }
}

fn print(text: &str) -> Result<()> {
    Ok(text.split('\n').try_for_each(|line| writeln!(stdout(), "{}", printable(line)))?)
}

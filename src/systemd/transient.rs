//! Has the manager run a program as a service of its own.
//!
//! A child of walld's service would end with it, could never use `sudo`, and would get a background share of the CPU.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Result, ensure};
use zbus::Variant;

use super::manager::Manager;

/// The variables by which systemd describes walld's own service. The new one gets its own.
const SERVICE_VARIABLES: [&str; 7] = [
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "MANAGERPID",
    "MEMORY_PRESSURE_WATCH",
    "MEMORY_PRESSURE_WRITE",
    "NOTIFY_SOCKET",
    "SYSTEMD_EXEC_PID",
];

impl Manager {
    /// Waits until the program has ended. The first word must be its full path, and `path` becomes its `PATH`.
    pub async fn run(&self, description: &str, words: &[String], path: &str, timeout: Duration) -> Result<ExitStatus> {
        let unit = format!("walld-command-{}.service", jiff::Timestamp::now().as_microsecond());
        // Without the flag, systemd would replace a `$NAME` in a scene's name.
        let command = vec![(words[0].as_str(), words.to_vec(), vec!["no-env-expand"])];
        let properties = [
            ("Description", Variant::from(description)),
            ("Type", "oneshot".into()),
            ("ExecStartEx", command.into()),
            ("Environment", environment(path).into()),
            ("TimeoutStartUSec", (timeout.as_micros() as u64).into()),
            // This lets whatever the program has started in the background live on.
            ("KillMode", "process".into()),
            // The unit is kept until this connection ends, so that its exit status can be read, and no longer.
            ("AddRef", true.into()),
            ("CollectMode", "inactive-or-failed".into()),
        ];
        self.run_job(self.0.start_transient_unit(&unit, "fail", &properties, &[])).await?;
        let read = async |name| self.property(&unit, "Service", name).await;
        ensure!(read("Result").await != "timeout", "it was ended after {} s", timeout.as_secs());
        let number = read("ExecMainStatus").await.as_i64().unwrap_or(1) as i32;
        Ok(ExitStatus::from_raw(if read("ExecMainCode").await == libc::CLD_EXITED { number << 8 } else { number }))
    }
}

fn environment(path: &str) -> Vec<String> {
    let own =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    // systemd refuses the whole unit for one name that a shell could not use.
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let passed =
        own.filter(|(name, _)| is_plain(name) && name != "PATH" && !SERVICE_VARIABLES.contains(&name.as_str()));
    passed.map(|(name, value)| format!("{name}={value}")).chain([format!("PATH={path}")]).collect()
}

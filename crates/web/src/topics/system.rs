//! Measures the load of the machine, for a Lively wallpaper that asks for it.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sysinfo::{Networks, System};
use walld_base::limits::MIB;

const INTERVAL: Duration = Duration::from_secs(1);

pub struct SystemMonitor {
    system: System,
    networks: Networks,
    measured_at: Instant,
}

impl SystemMonitor {
    pub fn new(now: Instant) -> Self {
        let mut system = System::new();
        system.refresh_cpu_usage();
        Self { system, networks: Networks::new_with_refreshed_list(), measured_at: now }
    }

    pub fn due_at(&self) -> Instant {
        self.measured_at + INTERVAL
    }

    /// Returns the fields of `livelySystemInformation`. Linux has no common way to ask for the load of a GPU.
    pub fn measure(&mut self, now: Instant) -> Value {
        let seconds = (now - std::mem::replace(&mut self.measured_at, now)).as_secs_f64();
        self.system.refresh_cpu_usage();
        self.system.refresh_memory();
        self.networks.refresh(true);
        let busiest =
            self.networks.iter().filter(|(name, _)| *name != "lo").max_by_key(|(_, device)| device.total_received());
        let [down, up] = busiest.map_or([0; 2], |(_, device)| [device.received(), device.transmitted()]);
        json!({
            "NameCpu": self.system.cpus().first().map_or("", |cpu| cpu.brand()),
            "NameGpu": "",
            "NameNetCard": busiest.map_or("", |(name, _)| name),
            "CurrentCpu": self.system.global_cpu_usage(),
            "CurrentGpu3D": 0,
            "CurrentRamAvail": self.system.available_memory() / MIB,
            "TotalRam": self.system.total_memory() / MIB,
            "CurrentNetDown": down as f64 / seconds,
            "CurrentNetUp": up as f64 / seconds,
        })
    }
}

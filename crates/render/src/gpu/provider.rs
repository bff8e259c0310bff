//! Opens devices on the chosen GPU, and knows whether any is open.

use std::sync::{Arc, Weak};

use anyhow::Result;
use parking_lot::Mutex;

use super::adapter::{GpuChoice, is_software, open_adapter};
use super::device::Gpu;
use super::fault::{DeviceStatus, GpuFault};

/// The default provider hands every caller the same device, for as long as something holds it.
#[derive(Default)]
pub struct DeviceProvider {
    opens_one_for_each: bool,
    /// The device that callers share. This is locked while it is opened.
    shared: Mutex<Weak<Gpu>>,
    /// This is never locked while a driver runs.
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    choice: GpuChoice,
    devices: Vec<Weak<DeviceStatus>>,
    /// Whether the last adapter that was found for this choice draws on the CPU.
    was_software: Option<bool>,
}

impl DeviceProvider {
    /// Returns a provider that opens a new device for each caller. Work on one device waits for all that was submitted
    /// to it before, so a scene that shared its device could hold up the others.
    pub fn one_for_each_scene() -> Self {
        Self { opens_one_for_each: true, ..Self::default() }
    }

    /// Changes the choice of adapter. The devices that were opened for another choice become unusable.
    pub fn choose(&self, change: impl FnOnce(&mut GpuChoice)) {
        let mut state = self.state.lock();
        let before = state.choice.clone();
        change(&mut state.choice);
        if state.choice != before {
            state.was_software = None;
            for device in state.devices.iter().filter_map(Weak::upgrade) {
                device.fail(ANOTHER_CHOICE);
            }
        }
    }

    /// Describes the GPU while a device is open on it. This never waits for a driver.
    pub fn in_use(&self) -> Option<String> {
        self.state.lock().devices.iter().rev().find_map(|device| Some(device.upgrade()?.description.clone()))
    }

    /// Returns the device that callers share, if one is open.
    pub fn current(&self) -> Option<Arc<Gpu>> {
        self.shared.lock().upgrade()
    }

    /// Returns a usable device. The error is a [`GpuFault`] unless the machine has no driver at all.
    pub fn get(&self) -> Result<Arc<Gpu>> {
        if self.opens_one_for_each {
            return self.open();
        }
        let mut shared = self.shared.lock();
        let gpu = shared.upgrade().filter(|gpu| gpu.is_usable()).map_or_else(|| self.open(), Ok)?;
        *shared = Arc::downgrade(&gpu);
        Ok(gpu)
    }

    fn open(&self) -> Result<Arc<Gpu>> {
        let (choice, was_software) = {
            let state = self.state.lock();
            (state.choice.clone(), state.was_software)
        };
        // A card is missing for a moment during a reset. Software must not take its place, or the scene would go on to
        // play on the CPU for good.
        let (instance, adapter) = match open_adapter(&choice) {
            Ok((_, adapter)) if was_software == Some(false) && is_software(&adapter.get_info()) => Err(missing())?,
            Err(_) if was_software.is_some() => Err(missing())?,
            result => result?,
        };
        let draws_on_cpu = is_software(&adapter.get_info());
        let gpu = Arc::new(Gpu::new(instance, adapter)?);

        let mut state = self.state.lock();
        if state.choice == choice {
            state.was_software = Some(draws_on_cpu);
        } else {
            gpu.status.fail(ANOTHER_CHOICE);
        }
        state.devices.retain(|device| device.strong_count() > 0);
        state.devices.push(Arc::downgrade(&gpu.status));
        Ok(gpu)
    }
}

const ANOTHER_CHOICE: &str = "another GPU was chosen";

fn missing() -> GpuFault {
    GpuFault("its driver no longer offers it".into())
}

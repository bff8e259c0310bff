//! What the runner remembers about each script, and the engine that runs it.

use walld_base::limits;

use super::clock_use::ClockUse;
use crate::script::engine::Engine;
use crate::script::host::{Host, Language};
use crate::script::js::JsEngine;
use crate::script::lua::LuaEngine;

/// An engine keeps a part of its heap in reserve, and cannot work with less than this.
const MIN_HEAP_BYTES: u64 = 16 * limits::MIB;

pub struct Script {
    pub language: Language,
    pub is_stopped: bool,
    /// The callbacks that have thrown, and are not called again.
    pub failed_callbacks: Vec<&'static str>,
    pub has_update: bool,
    pub read_clock_at_load: bool,
    pub clock_use: ClockUse,
    /// The scene seconds since the script's last `update`.
    pub frametime: f64,
    /// The real time at which the script last changed something. `None` starts the count again at the next tick.
    pub last_change: Option<f64>,
}

impl Script {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            is_stopped: false,
            failed_callbacks: Vec::new(),
            has_update: false,
            read_clock_at_load: false,
            clock_use: ClockUse::default(),
            frametime: 0.0,
            last_change: None,
        }
    }

    pub fn stopped(language: Language) -> Self {
        Self { is_stopped: true, ..Self::new(language) }
    }
}

/// One engine for each language. Neither is started before a script needs it.
#[derive(Default)]
pub struct Engines {
    lua: Option<Box<dyn Engine>>,
    scene_script: Option<Box<dyn Engine>>,
}

impl Engines {
    pub fn get(&self, language: Language) -> Option<&dyn Engine> {
        match language {
            Language::Lua => self.lua.as_deref(),
            Language::SceneScript => self.scene_script.as_deref(),
        }
    }

    pub fn get_mut(&mut self, language: Language) -> Option<&mut Box<dyn Engine>> {
        match language {
            Language::Lua => self.lua.as_mut(),
            Language::SceneScript => self.scene_script.as_mut(),
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Engine>> {
        self.lua.iter_mut().chain(&mut self.scene_script)
    }

    /// Starts the engine of a language, unless it runs already. A `seed` makes its random numbers reproducible.
    pub fn ensure_started(&mut self, language: Language, host: &Host, seed: Option<i64>) -> anyhow::Result<()> {
        if self.get(language).is_some() {
            return Ok(());
        }
        let max_bytes = host.state.scene.memory.available().clamp(MIN_HEAP_BYTES, limits::SCRIPT_MEMORY) as usize;
        match language {
            Language::Lua => {
                self.lua = Some(Box::new(LuaEngine::new(host.importer.package().clone(), seed, max_bytes)?))
            }
            Language::SceneScript => self.scene_script = Some(Box::new(JsEngine::new(seed, max_bytes)?)),
        }
        Ok(())
    }
}

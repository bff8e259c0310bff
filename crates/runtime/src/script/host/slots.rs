//! Reads and writes the scene's slots for the running script, in that script's unit of angle.

use walld_scene::SlotId;

use super::value::Value;
use super::{Host, HostResult};
use crate::script::time_limit::untimed;

impl Host {
    pub fn read_slot(&self, slot: SlotId) -> Value {
        let value = Value::from_slot(&self.state, slot);
        if self.state.scene.slot_infos[slot].is_angle { value.scaled(self.angle_unit().recip()) } else { value }
    }

    pub fn write_slot(&mut self, slot: SlotId, mut value: Value) -> HostResult<()> {
        let slot_info = &self.state.scene.slot_infos[slot];
        if slot_info.is_angle {
            // Two conversions would round the angle, but writing back what was read must not count as a change.
            if value == self.read_slot(slot) {
                return Ok(());
            }
            value = value.scaled(self.angle_unit());
        }
        let is_font = slot_info.key == "font";
        let revision = self.state.revision();
        value.store_in_slot(&mut self.state, slot)?;

        if is_font
            && self.state.revision() != revision
            && let Some(layer) = self.state.scene.node_of(slot).layer
        {
            let path = self.asset_path(self.state.slots().text(slot));
            untimed(|| self.importer.set_font(&mut self.state, layer, &path));
        }
        Ok(())
    }
}

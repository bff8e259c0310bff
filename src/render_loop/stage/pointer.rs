//! Sends the pointer to the output that it is on, where the desktop tells of it and no surface does.

use std::collections::BTreeMap;

use walld_display::{OutputId, PointerEvent};

use super::scenes::Scenes;
use super::slot::OutputSlot;

#[derive(Default)]
pub struct DesktopPointer {
    output: Option<OutputId>,
}

impl DesktopPointer {
    pub fn handle(
        &mut self,
        event: PointerEvent,
        slots: &mut BTreeMap<OutputId, OutputSlot>,
        scenes: &Scenes,
        now: f64,
    ) {
        let before = self.output;
        if let PointerEvent::Moved(position) = event {
            let is_under =
                |slot: &&OutputSlot| slot.output.logical.is_some_and(|area| area.contains(position.floor().as_ivec2()));
            self.output = slots.values().find(is_under).map(|slot| slot.output.id);
        }
        let left = before.filter(|_| before != self.output).map(|id| (id, PointerEvent::Left));
        for (id, event) in left.into_iter().chain(self.output.map(|id| (id, event))) {
            if let Some(slot) = slots.get_mut(&id) {
                slot.handle_desktop_pointer(event, scenes, now);
            }
        }
    }
}

//! Turns each seat's pointer into surface events.

use glam::DVec2;
use smithay_client_toolkit::seat::pointer::{self, BTN_LEFT, CursorIcon, PointerEventKind, PointerHandler, ThemeSpec};
use smithay_client_toolkit::seat::{Capability, SeatHandler, SeatState};
use wayland_client::protocol::wl_pointer::WlPointer;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, QueueHandle};

use super::state::State;
use crate::event::{PointerEvent, SurfaceEvent};

impl SeatHandler for State {
    fn seat_state(&mut self) -> &mut SeatState {
        &mut self.seats
    }

    fn new_capability(&mut self, _: &Connection, queue: &QueueHandle<Self>, seat: WlSeat, capability: Capability) {
        if capability == Capability::Pointer {
            let cursor = self.compositor.create_surface(queue);
            let pointer =
                self.seats.get_pointer_with_theme::<_, ()>(queue, &seat, self.shm.wl_shm(), cursor, ThemeSpec::System);
            if let Ok(pointer) = pointer {
                self.pointers.push((seat, pointer));
            }
        }
    }

    fn remove_capability(
        &mut self,
        connection: &Connection,
        queue: &QueueHandle<Self>,
        seat: WlSeat,
        capability: Capability,
    ) {
        if capability == Capability::Pointer {
            self.remove_seat(connection, queue, seat);
        }
    }

    fn remove_seat(&mut self, _: &Connection, _: &QueueHandle<Self>, seat: WlSeat) {
        self.pointers.retain(|(pointer_seat, _)| *pointer_seat != seat);
    }

    fn new_seat(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlSeat) {}
}

impl PointerHandler for State {
    fn pointer_frame(
        &mut self,
        connection: &Connection,
        _: &QueueHandle<Self>,
        source: &WlPointer,
        events: &[pointer::PointerEvent],
    ) {
        for event in events {
            let moved = PointerEvent::Moved(DVec2::from(event.position).as_vec2());
            let translated = match event.kind {
                PointerEventKind::Enter { .. } => {
                    // Otherwise the cursor keeps whatever shape the last window gave it.
                    if let Some((_, themed)) = self.pointers.iter().find(|(_, themed)| themed.pointer() == source) {
                        themed.set_cursor(connection, CursorIcon::Default).ok();
                    }
                    moved
                }
                PointerEventKind::Motion { .. } => moved,
                PointerEventKind::Leave { .. } => PointerEvent::Left,
                PointerEventKind::Press { button: BTN_LEFT, .. } => PointerEvent::Pressed,
                PointerEventKind::Release { button: BTN_LEFT, .. } => PointerEvent::Released,
                _ => continue,
            };
            self.queue_surface_event(&event.surface, SurfaceEvent::Pointer(translated));
        }
    }
}

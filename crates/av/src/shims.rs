//! Other names for [`FrameStatus`] and its variants, which the render loop uses.

use crate::sources::frame_source::FrameStatus;

pub type Progress = FrameStatus;

#[allow(non_upper_case_globals)]
impl FrameStatus {
    pub const Behind: Self = Self::Late;
    pub const Winding: Self = Self::NotReady;
}

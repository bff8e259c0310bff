//! A call that only a scene's own thread can answer.

use std::sync::Arc;

use anyhow::Result;
use image::RgbaImage;
use parking_lot::Mutex;
use walld_runtime::player::SceneInstance;

use super::plan::SceneId;

/// Gets the instance once it has caught up with the clock, or an error if its thread is too busy to answer.
pub type SceneCallback = Box<dyn FnOnce(Result<&mut SceneInstance>) + Send>;
pub type ScreenshotCallback = Box<dyn FnOnce(Result<RgbaImage>) + Send>;

/// The stage and a scene each hold a clone. Whichever takes the callback first answers: the scene with a result, or the
/// stage when it gives up.
#[derive(Clone)]
pub enum Request {
    WithScene(SceneId, SharedCallback<SceneCallback>),
    /// Asks for an image of the output with this connector.
    Screenshot(String, SharedCallback<ScreenshotCallback>),
}

impl Request {
    pub fn is_answered(&self) -> bool {
        match self {
            Self::WithScene(_, callback) => callback.is_taken(),
            Self::Screenshot(_, callback) => callback.is_taken(),
        }
    }

    pub fn fail(&self, error: anyhow::Error) {
        match self {
            Self::WithScene(_, callback) => callback.take().map(|callback| callback(Err(error))),
            Self::Screenshot(_, callback) => callback.take().map(|callback| callback(Err(error))),
        };
    }
}

pub struct SharedCallback<F>(Arc<Mutex<Option<F>>>);

impl<F> SharedCallback<F> {
    pub fn new(callback: F) -> Self {
        Self(Arc::new(Mutex::new(Some(callback))))
    }

    pub fn take(&self) -> Option<F> {
        self.0.lock().take()
    }

    fn is_taken(&self) -> bool {
        self.0.lock().is_none()
    }
}

impl<F> Clone for SharedCallback<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

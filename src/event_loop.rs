//! Gives way to a browser's event loop, which has to run before any result can come back from the GPU.

#[cfg(target_family = "wasm")]
mod browser {
    use std::cell::RefCell;

    use js_sys::{Function, Promise};
    use wasm_bindgen::prelude::*;

    /// Compiling yields with no callback to come, and so does a device that has been lost.
    const POLL_MILLISECONDS: u32 = 4;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_name = setTimeout)]
        fn set_timeout(callback: &Function, milliseconds: u32);
    }

    thread_local! {
        static WAITING: RefCell<Vec<Function>> = RefCell::default();
    }

    pub(crate) async fn next_callback() {
        let promise = Promise::new(&mut |resolve, _| {
            set_timeout(&resolve, POLL_MILLISECONDS);
            WAITING.with_borrow_mut(|waiting| waiting.push(resolve));
        });
        _ = wasm_bindgen_futures::JsFuture::from(promise).await;
    }

    pub(crate) fn note_callback() {
        WAITING.take().iter().for_each(|resolve| _ = resolve.call0(&JsValue::NULL));
    }
}

#[cfg(target_family = "wasm")]
pub(crate) use browser::{next_callback, note_callback};

/// Pending until a device has run a callback, or for a few milliseconds. Only a browser needs it.
#[cfg(not(target_family = "wasm"))]
pub(crate) async fn next_callback() {}

/// A device's callbacks call this.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn note_callback() {}

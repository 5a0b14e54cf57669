//! The forms of waiting that a browser allows.

use super::{Ticket, World};
use crate::event_loop::next_callback;
use crate::model::Result;

const CAN_BLOCK: bool = cfg!(not(target_family = "wasm"));

/// # In a browser
///
/// A page cannot wait for the GPU, so the methods that do are errors there. These give way to the browser instead.
/// Anywhere else they block the thread, so that one piece of code serves both.
impl World {
    /// [`step`](Self::step), for a browser.
    pub async fn step_async(&mut self) -> Result<()> {
        if CAN_BLOCK {
            return self.step();
        }
        while !self.try_step()? {
            next_callback().await;
        }
        Ok(())
    }

    /// [`finish`](Self::finish), for a browser.
    pub async fn finish_async(&mut self) -> Result<()> {
        let ticket = self.request_finish()?;
        self.wait_async(ticket).await
    }

    /// [`wait`](Self::wait), for a browser.
    pub async fn wait_async<T>(&mut self, ticket: Ticket<T>) -> Result<T> {
        if CAN_BLOCK {
            return self.wait(ticket);
        }
        loop {
            match self.take(&ticket)? {
                Some(answer) => return Ok(answer),
                None => next_callback().await,
            }
        }
    }

    /// Finishes every step, makes a request and gives its answer. So `read_async(World::request_statistics)` is
    /// [`statistics`](Self::statistics), for a browser.
    pub async fn read_async<T>(&mut self, request: impl FnOnce(&mut Self) -> Result<Ticket<T>>) -> Result<T> {
        self.finish_async().await?;
        let ticket = request(self)?;
        self.wait_async(ticket).await
    }
}

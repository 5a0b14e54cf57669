#[derive(clap::Args)]
pub(super) struct View {}
impl View {
    pub fn execute(self) -> crate::model::Result<()> {
        Ok(())
    }
}

//! Keeping up with the files that a run depends on.

use super::Resimulation;
use crate::{Error, data_files};

impl Resimulation {
    /// Starts afresh if a file has changed, and lists those that edits have brought in.
    pub(super) fn follow_files(&mut self) -> Result<(), Error> {
        if self.line.driver.files.have_changed() {
            return self.start_afresh(self.line.results.plan.shared());
        }
        if self.line.has_other_paths {
            let driver = &mut self.line.driver;
            driver.header.files = data_files::list(&driver.files, &driver.engine).into();
            self.line.results.header.files = driver.header.files.clone();
            self.options.announce(&driver.files)?;
            self.line.has_other_paths = false;
        }
        Ok(())
    }

    /// Notes that a directive of this type comes, goes or changes.
    pub(super) fn touch_type(&mut self, directive_type: u32) {
        let activity = self.line.driver.header.catalog.activities.get(directive_type as usize);
        self.line.has_other_paths |=
            activity.is_some_and(|it| data_files::holds_path(&it.arguments));
    }
}

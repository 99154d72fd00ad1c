//! An array as it was read, with what else its file said.

use super::Tensor;
use anyhow::{Result, ensure};

pub struct Table {
    pub tensor: Tensor,
    /// Text without a given type: every finite number is an integer.
    pub is_whole: bool,
    /// Where an integer may have been misread. The other side decides whether that matters.
    pub rounded_integer: Option<String>,
    /// The rows of a header that name each column.
    pub names: Vec<Vec<String>>,
    /// The fractions in the header, which may be results too.
    pub header_values: Vec<String>,
    /// A hash of the cells of an index.
    pub index: Option<u64>,
    /// Tabs start every row. That is an empty column, unless the other side has them too.
    pub is_indented: bool,
    pub sample_rate: Option<u32>,
    /// What was passed over.
    pub note: Option<String>,
}

impl From<Tensor> for Table {
    fn from(tensor: Tensor) -> Self {
        Self {
            tensor,
            is_whole: false,
            rounded_integer: None,
            names: Vec::new(),
            header_values: Vec::new(),
            index: None,
            is_indented: false,
            sample_rate: None,
            note: None,
        }
    }
}

impl Table {
    /// Equal numbers under other labels are not the same data. One side may have a further row, such as of units.
    pub fn require_same_labels(&self, other: &Self) -> Result<()> {
        let covers = |one: &Self, two: &Self| two.names.iter().all(|row| one.names.contains(row));
        let [own, others] = [self, other].map(|it| it.names.concat().join(", "));
        ensure!(
            covers(self, other) || covers(other, self),
            "the columns have other names: \"{own:.80}\" and \"{others:.80}\"; give both sides the same names in the same order, or start a header with #"
        );
        let [own, others] = [self, other].map(|it| it.header_values.join(", "));
        ensure!(
            own == others || own.is_empty() || others.is_empty(),
            "the headers have other numbers: {own:.80} and {others:.80}; put results in rows of their own, or start a header with #"
        );
        ensure!(
            self.index
                .zip(other.index)
                .is_none_or(|(own, other)| own == other),
            "the rows have other labels; give both sides the same index in the same order, or none"
        );
        if let Some((own, other)) = self.sample_rate.zip(other.sample_rate) {
            ensure!(
                own == other,
                "the sample rates are {own} and {other} Hz; record both at one"
            );
        }
        Ok(())
    }
}

/// A fact about the desktop. "It has none" and "could not tell" are different answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Evidence<T> {
    Known(T),
    Absent,
    #[default]
    Unknown,
}

impl<T> Evidence<T> {
    pub fn known(self) -> Option<T> {
        match self {
            Self::Known(value) => Some(value),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn as_ref(&self) -> Evidence<&T> {
        match self {
            Self::Known(value) => Evidence::Known(value),
            Self::Absent => Evidence::Absent,
            Self::Unknown => Evidence::Unknown,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Evidence<U> {
        match self {
            Self::Known(value) => Evidence::Known(change(value)),
            Self::Absent => Evidence::Absent,
            Self::Unknown => Evidence::Unknown,
        }
    }
}

//! The categories of problems, warnings and notes. Scripts see them as the field `kind` of the JSON
//! output, where `NotMeasured` is written `not-measured`.

use serde::{Serialize, Serializer};

use crate::runtime::ReasonKind;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(not(feature = "inspect"), allow(dead_code))]
pub enum Kind {
    AsSaved,
    ForGpu,
    FromLog,
    InlinePtx,
    Limit,
    Listing,
    Lto,
    MeasuredForm,
    NoArch,
    NoCode,
    NoCommonArch,
    NoNvcc,
    NotJudged,
    NotMeasured,
    NotRead,
    NotTried,
    OldestPtx,
    OneForEach,
    OneForEachGpu,
    OwnDirectives,
    Published,
    Relocatable,
    SeveralGpus,
    Spelling,
    TooMany,
    Tools,
    UnknownEntry,
    UnmeasuredModifier,
    Unreadable,
    UseCode,
    Verdict,
    WrongHost,
    /// A category that the resolver defines, such as `ptx-too-old`.
    #[serde(untagged)]
    Reason(ReasonKind),
}

impl From<ReasonKind> for Kind {
    fn from(kind: ReasonKind) -> Kind {
        Kind::Reason(kind)
    }
}

impl Serialize for ReasonKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

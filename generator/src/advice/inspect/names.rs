//! Tells from a file's name what it should contain. The content decides how a file is read; the
//! name only decides whether it is an error that the file cannot be read.

use crate::advice::answer::Processor;

/// The extensions of files that may contain GPU code themselves.
const CODE: [&str; 10] = ["a", "cubin", "dll", "exe", "fatbin", "lib", "o", "ptx", "pyd", "so"];

/// The extensions in `CODE` that text files have too, such as a circuit library in `parts.lib`, or
/// a fragment of PTX that a program pastes into its own.
const ALSO_TEXT: [&str; 4] = ["a", "lib", "o", "ptx"];

const TARBALLS: [&str; 6] = ["tar", "tbz", "tbz2", "tgz", "txz", "tzst"];
const OTHER_ARCHIVES: [&str; 9] = ["7z", "conda", "deb", "egg", "jar", "rar", "rpm", "whl", "zip"];

/// The extensions that a compressor adds to the name of a single file.
const COMPRESSED: [&str; 10] = ["br", "bz2", "gz", "gzip", "lz", "lz4", "lzma", "xz", "z", "zst"];

/// The extensions of data and source files that Python packages commonly ship compressed.
const DATA: [&str; 24] = [
    "arff", "arrow", "csv", "fits", "h5", "html", "joblib", "js", "json", "jsonl", "mat", "md",
    "nii", "npy", "parquet", "pickle", "pkl", "png", "py", "rst", "tsv", "txt", "xml", "yaml",
];

/// Returns the extension that says what the file `name` contains, in lower case. Version numbers
/// and compression suffixes are skipped, so it is `so` for `libfoo.so.12`, and `tar` for
/// `foo.tar.gz`.
fn extension(name: &str) -> Option<String> {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let (_, extensions) = file.split_once('.')?;
    let is_skipped = |part: &&str| COMPRESSED.contains(part) || part.parse::<u32>().is_ok();
    extensions.rsplit('.').find(|part| !is_skipped(part)).map(str::to_owned)
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    extension(name).is_some_and(|extension| extensions.contains(&extension.as_str()))
}

/// Whether `name` is that of a file that can contain GPU code, or of an archive of such files.
pub fn is_code(name: &str) -> bool {
    has_extension(name, &CODE) || is_archive(name)
}

pub fn is_archive(name: &str) -> bool {
    is_tarball(name) || has_extension(name, &OTHER_ARCHIVES)
}

pub fn is_tarball(name: &str) -> bool {
    has_extension(name, &TARBALLS)
}

pub fn may_be_text(name: &str) -> bool {
    has_extension(name, &ALSO_TEXT)
}

/// Whether `name` is that of a data file, such as `iris.csv.gz` or `model.pkl.lz4`.
pub fn is_data(name: &str) -> bool {
    has_extension(name, &DATA)
}

/// Returns the processor that a wheel is for, from the platform tag that ends its `name`, as in
/// `torch-2.8.0-cp312-cp312-manylinux_2_28_x86_64.whl`.
pub fn processor_of_wheel(name: &str) -> Option<Processor> {
    let platform = name.strip_suffix(".whl")?;
    let ends_in = |tags: &[&str]| tags.iter().any(|tag| platform.ends_with(tag));
    if ends_in(&["_x86_64", "_amd64", "_i686", "-win32"]) {
        Some(Processor::X86)
    } else if ends_in(&["_aarch64", "_arm64"]) {
        Some(Processor::Arm)
    } else if ends_in(&["_ppc64le"]) {
        Some(Processor::Power)
    } else {
        None
    }
}

//! Resolves the symbolic and hard links inside a tar or zip, so that a member is known by all the
//! names that it would have in the unpacked folder. Nothing here touches the disk.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io;

use itertools::Itertools;

/// The most names of one directory on which `--only` is tried. Symbolic links can give a directory
/// exponentially many.
pub const MAX_FOLDER_NAMES: usize = 8;

/// The longest chain of links that is followed, and the longest path of a link or of its target, in
/// bytes. Linux has the same limits. A link past them counts as leading nowhere.
const MAX_LINKS: usize = 40;
pub const MAX_PATH_BYTES: usize = 4096;

pub fn too_many_names() -> io::Error {
    io::Error::other(format!(
        "--only is tried on no more than {MAX_FOLDER_NAMES} names of a folder"
    ))
}

/// The files and links of one archive, by their normalized path.
#[derive(Default)]
pub struct Listing(BTreeMap<String, Member>);

struct Member {
    /// The path as the archive spells it, such as `./lib/libfoo.so`.
    name: String,
    /// For a link, the path that it points to. It starts with `/` if it is from the archive's root.
    target: Option<String>,
}

/// What the links of one archive lead to.
#[derive(Default)]
pub struct Links {
    /// The further names of each file that has any, by the file's normalized path.
    other_names: HashMap<String, Vec<String>>,
    /// The links that lead to nothing in the archive.
    pub dangling: Vec<String>,
    /// Symbolic links can give one directory of an archive many paths, and we follow only a limited
    /// number of them. For each directory with more, this holds the first path that was not followed.
    pub past_limit: Vec<String>,
}

impl Links {
    pub fn other_names(&self, member: &str) -> &[String] {
        self.other_names.get(&normalized(member)).map_or(&[], Vec::as_slice)
    }

    /// Every pair of a file's path and a further name of that file.
    pub fn pairs(&self) -> impl Iterator<Item = (&String, &String)> {
        let files = self.other_names.iter();
        files.flat_map(|(path, names)| names.iter().map(move |name| (path, name)))
    }
}

/// Removes the empty and `.` components of `path`, so that `./lib//a.so` becomes `lib/a.so`.
fn normalized(path: &str) -> String {
    path.split('/').filter(|part| !["", "."].contains(part)).join("/")
}

impl Listing {
    pub fn add_file(&mut self, name: &str) {
        self.0.insert(normalized(name), Member { name: name.to_owned(), target: None });
    }

    pub fn add_symbolic_link(&mut self, name: &str, target: String) {
        self.0.insert(normalized(name), Member { name: name.to_owned(), target: Some(target) });
    }

    /// Adds a hard link, whose `target` is a path from the root of the archive.
    pub fn add_hard_link(&mut self, name: &str, target: &str) {
        // tar stores a file that it is given twice as a hard link to itself.
        if normalized(name) != normalized(target) {
            self.add_symbolic_link(name, format!("/{target}"));
        }
    }

    /// Follows every link. With `through_folders`, a link to a directory also gives a further name
    /// to each file in that directory.
    pub fn links(&self, through_folders: bool) -> Links {
        let mut links = Links::default();
        let mut visits: HashMap<String, usize> = HashMap::new();
        // Each item is a name, and the path of the member that it stands for.
        let mut pending: VecDeque<(String, &String)> = VecDeque::new();
        for (path, member) in self.0.iter().filter(|(_, member)| member.target.is_some()) {
            pending.push_back((member.name.clone(), path));
        }
        while let Some((name, path)) = pending.pop_front() {
            let Some(real) = self.resolve(path) else {
                links.dangling.push(name);
                continue;
            };
            if self.0.contains_key(&real) {
                links.other_names.entry(real).or_default().push(name);
                continue;
            }
            let folder = format!("{real}/");
            let is_loop = real.is_empty() || path.starts_with(&folder);
            let from_folder = self.0.range(folder.clone()..).map(|(path, _)| path);
            let mut inside = from_folder.take_while(|path| path.starts_with(&folder)).peekable();
            if !is_loop && inside.peek().is_none() {
                links.dangling.push(name);
            } else if !is_loop && through_folders {
                // The directory's real name is the first.
                let count = visits.entry(real).and_modify(|count| *count += 1).or_insert(2);
                if *count <= MAX_FOLDER_NAMES {
                    let named = |path: &String| format!("{name}/{}", &path[folder.len()..]);
                    pending.extend(inside.map(|path| (named(path), path)));
                } else if *count == MAX_FOLDER_NAMES + 1 {
                    links.past_limit.push(name);
                }
            }
        }
        links
    }

    /// Returns the normalized path that `path` leads to, with no link left in it. Returns `None` if
    /// it leads out of the archive, or past a limit.
    fn resolve(&self, path: &str) -> Option<String> {
        let mut done: Vec<&str> = Vec::new();
        // The components that are still to be followed, with the next one last.
        let mut left: Vec<&str> = path.rsplit('/').collect();
        let mut followed = 0;
        while let Some(part) = left.pop() {
            match part {
                "" | "." => continue,
                ".." => {
                    done.pop()?;
                    continue;
                }
                _ => done.push(part),
            }
            let so_far = done.join("/");
            if so_far.len() > MAX_PATH_BYTES {
                return None;
            }
            let Some(Member { target: Some(target), .. }) = self.0.get(&so_far) else { continue };
            followed += 1;
            if followed > MAX_LINKS || target.len() > MAX_PATH_BYTES {
                return None;
            }
            done.pop();
            if target.starts_with('/') {
                done.clear();
            }
            left.extend(target.rsplit('/'));
        }
        Some(done.join("/"))
    }
}

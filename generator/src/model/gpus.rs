//! Parses `vendor-td/gpus.toml`, which lists NVIDIA's GPU products by compute capability, and looks
//! up a product by a name that a user typed, such as "RTX 4090" or "4090".

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex_lite::Regex;
use serde::Deserialize;

use crate::runtime::{Arch, ArchInfo, CudaVersion, Spelling};
use crate::support::diagnostic::{Result, Text};
use crate::support::toml_file::{Keyed, from_toml, parse_keys};

pub struct Products {
    /// All known GPU products, sorted by ascending compute capability.
    pub all: Vec<Product>,
    /// Board names that occur only in the names of virtual GPUs (vGPUs), such as `A100D` in
    /// `GRID A100D-4C`.
    virtual_only: Vec<Product>,
    generations: BTreeMap<Arch, String>,
}

#[derive(Clone)]
pub struct Product {
    pub name: String,
    pub gpu: Arch,
    /// Whether the product's compute capability was found in two published sources, rather than in
    /// only one.
    pub is_confirmed: bool,
    /// Whether the product is well known enough to be listed as an example of its architecture in
    /// the generated page `archs.md`.
    pub is_best_known: bool,
    /// Whether the product is sold only together with an Arm host CPU, as Jetson boards are. A
    /// library built for x86 cannot run on such a machine.
    pub is_on_arm: bool,
    /// The last CUDA toolkit that supports this product. It is set only if support for the product,
    /// such as a Jetson board, ended earlier than support for its GPU architecture.
    pub last_cuda: Option<CudaVersion>,
    spellings: OnceCell<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Names {
    generation: Option<String>,
    #[serde(default)]
    best_known: Vec<String>,
    #[serde(default)]
    vgpu: Vec<String>,
    #[serde(default)]
    confirmed: Vec<String>,
    #[serde(default)]
    one_source: Vec<String>,
    #[serde(default)]
    on_arm: Vec<String>,
    last_cuda: Option<CudaVersion>,
}

/// Product series names that users often omit from the start of a GPU's name, as in "4090" for "RTX
/// 4090". (The words in `GENERATIONS` may be omitted from the end.)
const SERIES: &[&str] = &["quadro", "rtx", "gtx", "gt", "jetson", "agx"];
const GENERATIONS: &[&str] = &["ada", "blackwell", "pascal"];

/// Matches the words in a GPU's name that do not affect its compute capability, so that they can be
/// removed before names are compared: the brand ("GeForce"), the memory size ("80GB") and the form
/// factor ("SXM4"). The first line of the pattern matches the index, UUID and MIG text that
/// `nvidia-smi -L` adds.
static PACKAGING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        ^gpu\ \d+\  | \b(uuid|mig)\b.*
        | nvidia | geforce | tesla | generation
        | \b(\d+\ ?gb | (40|80|96|144)g | sxm\d? | pcie | hbm\de? | nvl\d* | active | ac | lc)\b
        | \b((with\ )?max\ q(\ design)? | (workstation|server|sff)\ edition | developer\ kit)\b
        | \b((laptop\ |embedded\ |nv)?gpu)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Matches the word "laptop" or "mobile" after a four-digit model number, as in "RTX 4090 Laptop",
/// so that the word can be removed. Such a GPU has the compute capability of the desktop model. For
/// other model numbers, the laptop version may be a different chip, so the word is kept.
static LAPTOP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\b(?:rtx|gtx)?\d{4}(?:ti)?\b.*)\b(?:laptop|mobile)\b")
        .expect("the pattern is valid")
});

/// Matches the profile suffix at the end of a virtual GPU's name, such as `-4C` in `GRID A100D-4C`,
/// or `-1-5CME`. The suffix can also be just a number, as it is for GeForce GPUs in cloud services.
static VGPU_PROFILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(-\d{1,3}){1,2}([abcq]\d?|cme)?( +\(UUID.*)?$").expect("the pattern is valid")
});

impl Products {
    pub fn parse(text: &Arc<Text>) -> Result<Products> {
        let by_gpu: Keyed<Names> = from_toml(text)?;
        let mut products =
            Products { all: Vec::new(), virtual_only: Vec::new(), generations: BTreeMap::new() };
        for (gpu, (row, place)) in parse_keys::<Arch, Names>(by_gpu, text)? {
            let listed = row.confirmed.iter().chain(&row.one_source).collect_vec();
            for (key, names) in [("on_arm", &row.on_arm), ("best_known", &row.best_known)] {
                if let Some(name) = names.iter().find(|name| !listed.contains(name)) {
                    let message = format!("`{key}` has {name:?}, which is no name of this GPU");
                    return Err(place.error(message));
                }
            }
            let product = |name: &String| Product {
                name: name.clone(),
                gpu,
                is_confirmed: row.confirmed.contains(name),
                is_best_known: row.best_known.contains(name),
                is_on_arm: name.starts_with("Jetson") || row.on_arm.contains(name),
                last_cuda: row.last_cuda,
                spellings: OnceCell::new(),
            };
            products.all.extend(listed.into_iter().map(product));
            products.virtual_only.extend(row.vgpu.iter().map(product));
            products.generations.extend(row.generation.map(|name| (gpu, name)));
        }
        Ok(products)
    }

    /// Returns the products that match the name `typed` by the user. It tries an exact match that
    /// ignores case, then abbreviations such as "4090", and then the name of a virtual GPU such as
    /// "GRID A100D-4C". The first method that finds anything gives the result.
    pub fn named(&self, typed: &str) -> Vec<&Product> {
        let is_whole = |product: &&Product| product.name.eq_ignore_ascii_case(typed);
        let mut found = self.all.iter().filter(is_whole).collect_vec();
        if found.is_empty() {
            found = spelled(&self.all, typed);
        }
        if found.is_empty()
            && let Some(profile) = VGPU_PROFILE.find(typed)
        {
            let board = typed[..profile.start()].to_lowercase().replace("grid", "");
            found = spelled(&self.virtual_only, &board);
            if found.is_empty() {
                found = spelled(&self.all, &board);
            }
        }
        found
    }

    /// Returns the GPU architecture for a product name as printed in nvidia-smi's table, where a
    /// long name is truncated with `...`. Returns `None` if no product matches, or if the matching
    /// products have different architectures.
    pub fn gpu_of(&self, shown: &str) -> Option<Arch> {
        let fitting = match shown.strip_suffix("...") {
            None => self.named(shown),
            Some(start) => {
                let whole_words = words(start.trim_end_matches(char::is_alphanumeric));
                let fits = |product: &&Product| words(&product.name).starts_with(&whole_words);
                self.all.iter().filter(fits).collect()
            }
        };
        fitting.iter().map(|product| product.gpu).all_equal_value().ok()
    }

    /// Returns the GPU architectures of the generation whose name is `typed`, such as `sm_90` for
    /// "Hopper". The result is empty if the text is not the name of a generation.
    pub fn of_generation(&self, typed: &str) -> Vec<Arch> {
        let typed = words(typed).concat();
        let typed = if ["lovelace", "adalovelace"].contains(&&*typed) { "ada" } else { &typed };
        let named = self.generations.iter().filter(|(_, name)| name.eq_ignore_ascii_case(typed));
        named.map(|(gpu, _)| *gpu).collect()
    }

    /// Returns the generation name (such as "Hopper") and the products (such as H100) of the GPU
    /// that the architecture `info` targets.
    pub fn of_arch(&self, info: &ArchInfo) -> (Option<&str>, Vec<&Product>) {
        let gpu = info.renamed_to.unwrap_or(info.arch).plain();
        let products = self.all.iter().filter(|product| product.gpu == gpu);
        (self.generations.get(&gpu).map(String::as_str), products.collect())
    }

    /// Returns up to a few product names that are spelled similarly to `typed`, for a "did you
    /// mean" hint in an error message. They must not be used to choose a GPU.
    pub fn near(&self, typed: &str) -> Vec<&str> {
        const MOST: usize = 4;
        const LEAST_SIMILARITY: f32 = 0.7;

        let all = self.all.iter().flat_map(Product::spellings).map(String::as_str).collect_vec();
        let typed = words(typed).concat();
        let close = similar::get_close_matches(typed.as_str(), &all, MOST, LEAST_SIMILARITY);
        let products = close.into_iter().flat_map(|spelling| self.named(spelling));
        products.map(|product| product.name.as_str()).unique().collect()
    }
}

impl Product {
    /// Whether `typed` is this product's whole name, apart from words that do not identify the
    /// chip. `RTX 4090` is the whole name of the GeForce RTX 4090, and `4090` is not.
    pub fn is_named_in_full(&self, typed: &str) -> bool {
        words(typed).concat() == words(&self.name).concat()
    }

    /// Returns the accepted spellings of the product's name, in lower case and without spaces. They
    /// include the forms that omit the series or generation: "RTX 6000 Ada" gives `rtx6000ada`,
    /// `rtx6000`, `6000ada` and `6000`.
    fn spellings(&self) -> &Vec<String> {
        self.spellings.get_or_init(|| {
            let words = words(&self.name);
            let leading = words.iter().take_while(|word| SERIES.contains(&word.as_str())).count();
            let trailing =
                words.iter().rev().take_while(|word| GENERATIONS.contains(&word.as_str()));
            let cuts = (0..=leading).cartesian_product(0..=trailing.count());
            cuts.map(|(start, end)| words[start..words.len() - end].concat()).collect()
        })
    }
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.gpu.spelled(Spelling::Capability))
    }
}

fn spelled<'p>(products: &'p [Product], typed: &str) -> Vec<&'p Product> {
    let typed = words(typed).concat();
    products.iter().filter(|product| product.spellings().contains(&typed)).collect()
}

/// Normalises a GPU's name for comparison: splits it into lower-case words, and removes those that
/// do not identify the chip, such as "NVIDIA" and "80GB".
fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let spaced =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join(" ");
    let spaced = LAPTOP.replace(&spaced, "$1");
    PACKAGING.replace_all(&spaced, " ").split_whitespace().map(str::to_owned).collect()
}

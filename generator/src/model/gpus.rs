//! `vendor-td/gpus.toml`: NVIDIA's products, and which of them a typed name means.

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
    /// NVIDIA's products, oldest GPU first.
    pub all: Vec<Product>,
    /// The products under the names that only their vGPUs have.
    virtual_only: Vec<Product>,
    generations: BTreeMap<Arch, String>,
}

#[derive(Clone)]
pub struct Product {
    pub name: String,
    pub gpu: Arch,
    /// Whether two sources give the product's compute capability.
    pub is_confirmed: bool,
    /// Whether the table of archs names the product.
    pub is_best_known: bool,
    /// Whether the product comes only with an Arm processor.
    pub is_on_arm: bool,
    /// The last toolkit for the product's board, where that is before its GPU's last.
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

/// Words that people leave out at the start of a name. `GENERATIONS` are left out at its end.
const SERIES: &[&str] = &["quadro", "rtx", "gtx", "gt", "jetson", "agx"];
const GENERATIONS: &[&str] = &["ada", "blackwell", "pascal"];

/// Words that never tell one chip from another: the maker, the memory and the board. The pattern's
/// first line is what `nvidia-smi -L` and MIG add.
static PACKAGING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        ^gpu\ \d+\  | \b(uuid|mig)\b.*
        | nvidia | geforce | tesla | generation
        | \b(\d+\ ?gb | (40|80|96|144)g | sxm\d? | pcie | hbm\de? | nvl\d* | active | ac | lc)\b
        | \b((with\ )?max\ q(\ design)? | (workstation|server|sff)\ edition | developer\ kit)\b
        | \b((laptop\ |embedded\ |nv)?gpu)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A laptop's GPU has the same chip as the desktop's only if its model number has four digits.
static LAPTOP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\b(?:rtx|gtx)?\d{4}(?:ti)?\b.*)\b(?:laptop|mobile)\b")
        .expect("the pattern is valid")
});

/// What ends a vGPU's name: `-4C`, `-1-5CME`, and a bare size for a cloud's GeForce.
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

    /// Every product that `typed` is a name of: in full, or else in short, or else as a vGPU.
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

    /// The GPU of a name in nvidia-smi's table, which ends a long name with `...`. `None` unless all
    /// the products that fit have one GPU.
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

    /// The GPUs of the generation that `typed` names, such as Hopper.
    pub fn of_generation(&self, typed: &str) -> Vec<Arch> {
        let typed = words(typed).concat();
        let typed = if ["lovelace", "adalovelace"].contains(&&*typed) { "ada" } else { &typed };
        let named = self.generations.iter().filter(|(_, name)| name.eq_ignore_ascii_case(typed));
        named.map(|(gpu, _)| *gpu).collect()
    }

    /// The generation and the products of the GPU that an arch is for.
    pub fn of_arch(&self, info: &ArchInfo) -> (Option<&str>, Vec<&Product>) {
        let gpu = info.renamed_to.unwrap_or(info.arch).plain();
        let products = self.all.iter().filter(|product| product.gpu == gpu);
        (self.generations.get(&gpu).map(String::as_str), products.collect())
    }

    /// Products with a name like `typed`. They are for a hint, never for an answer.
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
    /// The ways to write the product's name with no spaces: whole, and without the words that
    /// people leave out.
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

/// The words of `name` in lower case, without the words that `PACKAGING` matches.
fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let spaced =
        name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).join(" ");
    let spaced = LAPTOP.replace(&spaced, "$1");
    PACKAGING.replace_all(&spaced, " ").split_whitespace().map(str::to_owned).collect()
}

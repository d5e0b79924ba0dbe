//! Benchmarks this program. It times the commands `dump`, `audit` and `diff --rust` against
//! llvm-tblgen on the same LLVM source tree, then times `regen`, and then measures how the cost of
//! `dump` grows when its input is ten times larger.
//!
//! usage: cargo bench --bench speed -- LLVM_TBLGEN LLVM_PROJECT RUST_CHECKOUT [OLDER_LLVM_PROJECT]
//!
//! The llc of the same release must be beside LLVM_TBLGEN, as `llc-23` is beside `llvm-tblgen-23`.
//! The target specs are those of `$RUSTC`, or else of `rustc`. For `audit` to do all its work,
//! RUST_CHECKOUT must have stdarch, and must not edit data layouts for that release.
//!
//! To time `inspect` instead: cargo bench --bench speed -- CUOBJDUMP LIBRARY
//!
//! The two commands of a comparison run alternately, so that a change in the machine's load affects
//! both equally. Every figure is the median of several runs. Peak memory comes from GNU time.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo bench --bench speed -- (LLVM_TBLGEN LLVM_PROJECT RUST_CHECKOUT [OLDER_LLVM_PROJECT] | CUOBJDUMP LIBRARY)";
const OURS: &str = env!("CARGO_BIN_EXE_nvptx-featgen");
const ROUNDS: usize = 7;

fn main() -> Result<()> {
    let mut arguments: Vec<String> = std::env::args().skip(1).collect();
    arguments.retain(|argument| argument != "--bench");
    if let [cuobjdump, library] = &arguments[..] {
        print_head(["File", "`inspect`", "`cuobjdump -lelf -lptx`"]);
        let theirs = words(&[cuobjdump, "-lelf", "-lptx", library]);
        return compare(library, &words(&[OURS, "inspect", library]), &theirs);
    }
    let [tblgen, llvm, rust, older @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let scratch = tempfile::tempdir()?;
    against_tblgen(tblgen, llvm, rust, older.first().unwrap_or(llvm))?;
    regen(scratch.path())?;
    growth(scratch.path())
}

fn against_tblgen(tblgen: &str, llvm: &str, rust: &str, older: &str) -> Result<()> {
    print_head(["Our command; llvm-tblgen's", "Ours", "llvm-tblgen"]);
    let rows = [("NVPTX", "--dump-json"), ("NVPTX", "--null-backend"), ("X86", "--null-backend")];
    for (target, backend) in rows {
        let ours = on_target([OURS, "dump"], llvm, target);
        let theirs = on_target([tblgen, backend], llvm, target);
        compare(&format!("`dump` of {target}; `{backend}`"), &ours, &theirs)?;
    }
    let rustc = std::env::var("RUSTC").unwrap_or_else(|_| "rustc".to_owned());
    let audit = words(&[OURS, "audit", rust, "--llvm", llvm, "--rustc", &rustc]);
    let parse_x86 = on_target([tblgen, "--null-backend"], llvm, "X86");
    compare("`audit` of all tables and specs; `--null-backend` of X86 alone", &audit, &parse_x86)?;
    let with_llc = [audit, words(&["--llc", &llc_beside(tblgen)?])].concat();
    let dump_nvptx = on_target([tblgen, "--dump-json"], llvm, "NVPTX");
    compare("`audit` with an llc; `--dump-json` of NVPTX", &with_llc, &dump_nvptx)?;
    let diff = words(&[OURS, "diff", older, llvm, "--rust", rust, "--rustc", &rustc]);
    compare("`diff --rust` of two LLVMs; `--null-backend` of X86 alone", &diff, &parse_x86)
}

/// Returns the path of the llc that belongs to the llvm-tblgen at `tblgen`.
fn llc_beside(tblgen: &str) -> Result<String> {
    let (folder, suffix) =
        tblgen.rsplit_once("llvm-tblgen").ok_or("LLVM_TBLGEN must be named llvm-tblgen")?;
    Ok(format!("{folder}llc{suffix}"))
}

/// Builds a command line that reads the TableGen files of one LLVM back end, such as X86:
/// `command`, followed by the path of `X86.td` in the source tree `llvm` and the `-I` flags that it
/// needs.
fn on_target(command: [&str; 2], llvm: &str, target: &str) -> Vec<String> {
    let folder = format!("{llvm}/llvm/lib/Target/{target}");
    let top = format!("{folder}/{target}.td");
    let include = format!("{llvm}/llvm/include");
    words(&[command[0], command[1], &top, "-I", &folder, "-I", &include])
}

fn regen(scratch: &Path) -> Result<()> {
    let mut costs = Vec::new();
    for round in 0..ROUNDS {
        let out = scratch.join(round.to_string()).display().to_string();
        costs.push(run(&words(&[OURS, "regen", "--out", &out]))?);
    }
    println!("\n`regen` into an empty folder: {:.0} ms", Cost::median(&costs).milliseconds);
    Ok(())
}

fn growth(scratch: &Path) -> Result<()> {
    print_head(["Input of `dump`", "Once", "Ten times"]);
    let least = Synthetic::default();
    let rows = [
        ("5,000 archs and PTX versions", Synthetic { features: 5000, ..least }),
        ("a list of 50,000", Synthetic { list: 50_000, ..least }),
        ("50,000 unrelated records", Synthetic { unrelated: 50_000, ..least }),
    ];
    for (title, input) in rows {
        let prepare = |times: usize| -> Result<Vec<String>> {
            let file = scratch.join(format!("times-{times}.td")).display().to_string();
            fs::write(&file, input.text(times))?;
            Ok(words(&[OURS, "dump", &file]))
        };
        compare(title, &prepare(1)?, &prepare(10)?)?;
    }
    Ok(())
}

/// The size parameters of a synthetic TableGen file, which is generated to measure how the time of
/// `dump` scales with its input.
#[derive(Clone, Copy, Default)]
struct Synthetic {
    /// The number of `sm_` architectures in the generated file, which is also the number of PTX
    /// versions. At least one of each is always generated.
    features: usize,
    /// The number of elements in the feature list of one extra processor, which tests the
    /// evaluation of long lists.
    list: usize,
    /// The number of filler records in the generated file, which are neither subtarget features nor
    /// processors.
    unrelated: usize,
}

impl Synthetic {
    fn text(self, times: usize) -> String {
        let mut text = "include \"llvm/Target/Target.td\"\n".to_owned();
        text += "class Other<int n> { int N = n; }\n";
        let features = (self.features * times).max(1);
        for n in 70..70 + features {
            text += &format!("def P{n} : SubtargetFeature<\"ptx{n}\", \"\", \"\", \"\">;\n");
            text += &format!("def S{n} : SubtargetFeature<\"sm_{n}\", \"\", \"\", \"\">;\n");
            text += &format!("def : Processor<\"sm_{n}\", NoItineraries, [S{n}, P{n}]>;\n");
        }
        let list = format!("!foreach(i, !range({}), S70)", self.list * times);
        text += &format!("def : Processor<\"long\", NoItineraries, {list}>;\n");
        for n in 0..self.unrelated * times {
            text += &format!("def O{n} : Other<{n}>;\n");
        }
        text
    }
}

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    peak_mib: f64,
}

impl Cost {
    fn median(costs: &[Cost]) -> Cost {
        let median_of = |figure: fn(&Cost) -> f64| {
            let mut figures: Vec<f64> = costs.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        Cost {
            milliseconds: median_of(|cost| cost.milliseconds),
            peak_mib: median_of(|cost| cost.peak_mib),
        }
    }

    fn divided_by(self, other: Cost) -> Cost {
        Cost {
            milliseconds: self.milliseconds / other.milliseconds,
            peak_mib: self.peak_mib / other.peak_mib,
        }
    }

    fn cell(self) -> String {
        format!("{:.0} ms, {:.0} MiB", self.milliseconds, self.peak_mib)
    }
}

fn words(command: &[&str]) -> Vec<String> {
    command.iter().copied().map(str::to_owned).collect()
}

fn run(command: &[String]) -> Result<Cost> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).args(command).stdout(Stdio::null());
    let start = Instant::now();
    let output = timed.output().map_err(|cause| format!("cannot run GNU time: {cause}"))?;
    let elapsed = start.elapsed();
    let stderr = String::from_utf8_lossy(&output.stderr);
    // Exit code 1 is not a failure of the benchmark: `audit` exits with 1 when it runs to the end
    // and reports findings.
    if !matches!(output.status.code(), Some(0 | 1)) {
        return Err(format!("{command:?} failed: {stderr}").into());
    }
    let peak_kib: f64 = stderr.lines().last().unwrap_or_default().parse()?;
    Ok(Cost { milliseconds: elapsed.as_secs_f64() * 1e3, peak_mib: peak_kib / 1024.0 })
}

fn print_head(titles: [&str; 3]) {
    println!("\n| {} | Time | Memory |\n|---|---|---|---|---|", titles.join(" | "));
}

/// Benchmarks two commands and prints a Markdown table row with the median time and memory of each,
/// followed by the ratios of the second command's figures to the first's.
fn compare(title: &str, first: &[String], second: &[String]) -> Result<()> {
    // Run each command once without recording the result, to warm the file system cache.
    run(first)?;
    run(second)?;
    let mut firsts = Vec::new();
    let mut seconds = Vec::new();
    let mut ratios = Vec::new();
    for round in 0..ROUNDS {
        firsts.push(run(first)?);
        seconds.push(run(second)?);
        ratios.push(seconds[round].divided_by(firsts[round]));
    }
    let first = Cost::median(&firsts).cell();
    let second = Cost::median(&seconds).cell();
    let Cost { milliseconds: time, peak_mib: memory } = Cost::median(&ratios);
    println!("| {title} | {first} | {second} | {time:.1}x | {memory:.1}x |");
    Ok(())
}

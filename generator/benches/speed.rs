//! Times `dump` against llvm-tblgen on one tree, then `regen`, then how both grow with the input.
//!
//! usage: cargo bench --bench speed -- LLVM_TBLGEN LLVM_PROJECT
//!
//! Each pair of commands runs in turn, so a machine that drifts slows both alike. Every figure is
//! the median of its rounds. Peak memory comes from GNU time.

use std::error::Error;
use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OURS: &str = env!("CARGO_BIN_EXE_nvptx-featgen");
const ROUNDS: usize = 7;

/// Milliseconds and peak MiB.
type Cost = [f64; 2];

fn run(command: &[&str]) -> Result<Cost> {
    let start = Instant::now();
    let output =
        Command::new("time").args(["-f", "%M"]).args(command).stdout(Stdio::null()).output();
    let (output, elapsed) =
        (output.map_err(|cause| format!("cannot run GNU time: {cause}"))?, start.elapsed());
    let stderr = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("{command:?} failed: {stderr}").into());
    }
    Ok([
        elapsed.as_secs_f64() * 1e3,
        stderr.lines().last().unwrap_or_default().parse::<f64>()? / 1024.0,
    ])
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints a row with the cost of each command, and the second's as a multiple of the first's.
fn compare(title: &str, first: &[&str], second: &[&str]) -> Result<()> {
    let rounds =
        (0..=ROUNDS).map(|_| Ok([run(first)?, run(second)?])).collect::<Result<Vec<_>>>()?;
    // The first round only warms the caches.
    let of = |figure: &dyn Fn(&[Cost; 2]) -> f64| median(rounds[1..].iter().map(figure));
    let [first, second] =
        [0, 1].map(|side| format!("{:.0} ms, {:.0} MiB", of(&|r| r[side][0]), of(&|r| r[side][1])));
    let [time, memory] = [0, 1].map(|kind| of(&|r| r[1][kind] / r[0][kind]));
    println!("| {title} | {first} | {second} | {time:.1}x | {memory:.1}x |");
    Ok(())
}

/// A target with that many archs and PTX versions, elements in one list, and other records.
fn synthetic(features: usize, list: usize, unrelated: usize) -> String {
    let mut text =
        "include \"llvm/Target/Target.td\"\nclass Other<int n> { int N = n; }\n".to_owned();
    for n in 70..70 + features {
        text += &format!("def P{n} : SubtargetFeature<\"ptx{n}\", \"\", \"\", \"\">;\n");
        text += &format!("def S{n} : SubtargetFeature<\"sm_{n}\", \"\", \"\", \"\">;\n");
        text += &format!("def : Processor<\"sm_{n}\", NoItineraries, [S{n}, P{n}]>;\n");
    }
    text +=
        &format!("def : Processor<\"long\", NoItineraries, !foreach(i, !range({list}), S70)>;\n");
    text.extend((0..unrelated).map(|n| format!("def O{n} : Other<{n}>;\n")));
    text
}

fn main() -> Result<()> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [tblgen, tree] = &arguments[..] else {
        return Err("usage: cargo bench --bench speed -- LLVM_TBLGEN LLVM_PROJECT".into());
    };
    println!("| Target, backend | `dump` | llvm-tblgen | Time | Memory |\n|---|---|---|---|---|");
    for (target, backend) in
        [("NVPTX", "--dump-json"), ("NVPTX", "--null-backend"), ("X86", "--null-backend")]
    {
        let (folder, include) =
            (format!("{tree}/llvm/lib/Target/{target}"), format!("{tree}/llvm/include"));
        let input = [&format!("{folder}/{target}.td"), "-I", &folder, "-I", &include];
        compare(
            &format!("{target}, `{backend}`"),
            &[&[OURS, "dump"], &input[..]].concat(),
            &[&[tblgen, backend], &input[..]].concat(),
        )?;
    }

    let scratch = tempfile::tempdir()?;
    let path = |name: &str| scratch.path().join(name).display().to_string();
    let fresh = (0..ROUNDS).map(|round| run(&[OURS, "regen", "--out", &path(&round.to_string())]));
    println!(
        "\n`regen` into an empty folder: {:.0} ms\n",
        median(fresh.collect::<Result<Vec<_>>>()?.iter().map(|cost| cost[0]))
    );

    println!("| Input | Once | Ten times | Time | Memory |\n|---|---|---|---|---|");
    let (small, large) = (path("small.td"), path("large.td"));
    for (title, [features, list, unrelated], command) in [
        ("`dump`, 5,000 archs and PTX versions", [5000, 0, 0], "dump"),
        ("`dump`, a list of 50,000", [0, 50_000, 0], "dump"),
        ("`dump`, 50,000 unrelated records", [0, 0, 50_000], "dump"),
        ("`regen`, 500 archs and PTX versions", [500, 0, 0], "regen"),
    ] {
        fs::write(&small, synthetic(features.max(1), list, unrelated))?;
        fs::write(&large, synthetic((features * 10).max(1), list * 10, unrelated * 10))?;
        let (small_out, large_out) = (path("small"), path("large"));
        match command {
            "dump" => compare(title, &[OURS, command, &small], &[OURS, command, &large])?,
            _ => compare(
                title,
                &[OURS, command, "--llvm", &small, "--out", &small_out],
                &[OURS, command, "--llvm", &large, "--out", &large_out],
            )?,
        }
    }
    Ok(())
}

//! Tests `needs` and `measure`, first with shell scripts that imitate ptxas and LLVM, and then
//! with the real tools.
#![cfg(unix)]

mod failures;
mod harvest;
mod ir;
mod measure;
mod ptx;
mod real;

use serde_json::Value;

use crate::support::*;

/// Writes the script `./ptxas`, which imitates the ptxas of CUDA 11.8. It accepts `shfl`,
/// `nanosleep` and `redux` on the same archs and PTX versions as the real one.
fn fake_ptxas(scratch: &Scratch) {
    let body = r#"PATH=/usr/bin:/bin
case "$1" in
  --version) echo "Cuda compilation tools, release 11.8, V11.8.89"; exit ;;
  --help) echo "'sm_80','sm_90'"; exit ;;
esac
case "$2" in sm_80 | sm_90) ;; *) echo "ptxas fatal   : no such GPU"; exit 1 ;; esac
LC_ALL=C awk 'function no(why) { printf "ptxas %s, line %d; error   : %s\n", FILENAME, NR, why; bad = 1 }
  /^\357\273\277/ { no("Unexpected non-ASCII character") }
  { sub("//.*", "") }
  match($0, /\.version [0-9.]+/) { ptx = substr($0, RSTART + 9, RLENGTH - 9) + 0 }
  match($0, /\.target sm_[0-9]+/) { sm = substr($0, RSTART + 11, RLENGTH - 11) + 0 }
  ptx > 7.8 { no("Unsupported .version"); exit }
  /shfl\.idx/ && sm >= 70 && ptx >= 6.4 { no("shfl is not supported from 6.4") }
  /nanosleep/ && sm < 70 { no("nanosleep requires sm_70") }
  /nanosleep/ && ptx < 6.2 { no("nanosleep requires 6.2") }
  /redux/ && sm < 80 { no("redux requires sm_80") }
  /typo/ { no("Parsing error near typo") }
  END { exit bad }' "$3" && : > "$5""#;
    scratch.script("ptxas", body);
}

/// Writes the script `name`, which imitates an llc of the given `version` that has sm_70, sm_75,
/// sm_80 and sm_90, and PTX up to 7.8. It copies the module's inline assembly into one kernel.
fn fake_llc(scratch: &Scratch, name: &str, version: &str) {
    let body = r#"PATH=/usr/bin:/bin
case "$*" in
  --version) echo "LLVM version VERSION"; exit ;;
  *-mcpu=help*)
    echo "Available CPUs:"; printf '  sm_%s - A GPU.\n' 70 75 80 90
    echo "Available features:"; printf '  ptx%s - A version.\n' 60 63 70 78; exit ;;
esac
ptx=$(echo "${3#-mattr=+ptx}" | sed 's/.$/.&/')
{ printf '.version %s\n.target %s\n.entry k() {\n' "$ptx" "${2#-mcpu=}"
  sed -n 's/.* asm "\([^"]*\)".*/\1/p'
  echo "}"; } > "$5""#;
    scratch.script(name, &body.replace("VERSION", version));
}

/// A module of IR whose one function holds the inline assembly `asm`.
fn module(asm: &str) -> String {
    format!("define void @k() {{\ncall void asm \"{asm}\", \"\"()\nret void\n}}\n")
}

/// The `kind` of each remark in the list `key` of a JSON `answer`.
fn kinds<'a>(answer: &'a Value, key: &str) -> Vec<&'a str> {
    answer[key].as_array().unwrap().iter().map(|remark| remark["kind"].as_str().unwrap()).collect()
}

fn kernel(directives: &str, code: &str) -> String {
    let registers = ".reg .b32 r<4>; .reg .b16 h<2>;";
    format!(
        "// .target sm_20\n{directives}\n.address_size 64\n.entry k() {{ {registers}\n{code}\n}}\n"
    )
}

/// Formats each target of a JSON `answer` as its arch and its oldest and newest PTX version, as in
/// `sm_70 6.2 6.3`. An unknown version is a `?`.
fn ranges(answer: &Value) -> Vec<String> {
    let range = |target: &Value| {
        ["arch", "min_ptx", "max_ptx"].map(|key| target[key].as_str().unwrap_or("?")).join(" ")
    };
    answer["targets"].as_array().unwrap().iter().map(range).collect()
}

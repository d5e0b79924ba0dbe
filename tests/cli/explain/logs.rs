//! Logs as they really come: long, wrapped, mixed with other output, and with facts of their own.

use super::*;

const SMI: &str = "\
| NVIDIA-SMI 550.54.15              Driver Version: 550.54.15      CUDA Version: 12.4     |
|   0  NVIDIA GeForce RTX 5090        Off |   00000000:01:00.0  On |                  N/A |
Cuda compilation tools, release 12.4, V12.4.131
";
const TORCH: &str =
    "NVIDIA X with CUDA capability sm_120 is not compatible with the current PyTorch installation.
The current PyTorch install supports CUDA capabilities sm_80 sm_90.\n";

fn causes(log: impl AsRef<[u8]>) -> Vec<Value> {
    messages(log).iter().map(|message| message["cause"].clone()).collect()
}

#[test]
fn the_log_tells_what_the_flags_do_not() {
    let log = format!("{SMI}{TOO_NEW}");
    let told = explain(&log, "").code(0).says("line 2: GPU 12.0").says("line 1: driver 550.54.15");
    let flags = explain(TOO_NEW, "--gpu 12.0 --driver 550.54.15 --cuda 12.4").stdout;
    assert_eq!(
        told.says("line 3: the nvcc of CUDA 12.4").stdout,
        flags.replace("line 1", "line 4")
    );
    explain(&log, "--cuda 12.9").prints("another toolkit's");
    assert_eq!(explain(&log, "--json").json()["notes"][0]["kind"], "from-log");
}

#[test]
fn a_fact_with_two_values_is_not_taken() {
    let other = SMI.replace("5090", "4090").replace("12.4", "12.6").replace("550.", "560.");
    let unknown = "|   1  NVIDIA Graphics Device   Off |   00000000:02:00.0  On |\n";
    assert_eq!(explain(format!("{SMI}{other}{TOO_NEW}"), "").code(0).stderr, "");
    assert!(!explain(format!("{SMI}{unknown}{TOO_NEW}"), "").stderr.contains("GPU"));
}

#[test]
fn a_name_that_nvidia_smi_cut_counts_if_it_fits_one_gpu() {
    let notes = |name: &str| {
        explain(format!("|   0  {name}    Off  | 00000000:01:00.0 Off |\n{TOO_NEW}"), "").stderr
    };
    assert!(notes("NVIDIA A100-SXM...").contains("GPU 8.0"));
    assert_eq!(notes("NVIDIA GeForce ..."), "");
}

#[test]
fn no_fix_drops_the_gpu_or_leads_to_a_toolkit_without_it() {
    let for_gpu =
        explain(TOO_NEW, "--gpu 5090 --cuda 12.4").code(0).prints("fix:   keep CUDA 12.4");
    assert!(!for_gpu.stdout.contains("leave"));
    let old =
        explain("Unsupported gpu architecture 'compute_20'", "--gpu 5090").prints("leave sm_20");
    assert!(!old.stdout.contains("use CUDA"));
}

#[test]
fn a_wrapped_message_is_found_at_every_width() {
    for message in [TOO_NEW, "Unsupported .version 8.4; current version is '7.8'", TORCH] {
        let expected = causes(message);
        for width in [3, 7, 20, 43] {
            let lines = message.as_bytes().chunks(width).map(<[u8]>::trim_ascii);
            assert_eq!(causes(lines.collect::<Vec<_>>().join(&b'\n')), expected, "{width}");
        }
    }
}

#[test]
fn the_lines_of_several_ranks_are_one_message() {
    let ranks =
        |line: &str| (0..8).map(|rank| format!("[rank{rank}]: {line}\n")).collect::<String>();
    assert_eq!(causes(TORCH.lines().map(ranks).collect::<String>()), causes(TORCH));
}

#[test]
fn an_endless_escape_hides_no_later_line() {
    for escape in ["\x1b]0;title", "\x1bP", "\x1b["] {
        assert_eq!(messages(format!("{escape}\n{TOO_NEW}"))[0]["line"], 2);
    }
}

#[test]
fn a_message_is_found_at_any_place_of_a_long_log() {
    let log: String = (100..190)
        .map(|arch| {
            format!("{}{}\n", "é\n".repeat(arch * 7), TOO_NEW.replace("120", &format!("9{arch}")))
        })
        .collect();
    let found = messages(&log);
    assert_eq!(found.len(), 90);
    assert_eq!(found[89]["line"], log.lines().count());
    let one_line = TORCH.replace('\n', " ").repeat(1500);
    assert_eq!(causes(one_line), causes(TORCH));
}

#[test]
#[ignore = "reads 40 MiB"]
fn slow_a_log_has_no_size_limit() {
    let log = format!("{}{TOO_NEW}", format!("{}\n", "x".repeat(1023)).repeat(40 << 10));
    assert_eq!(messages(log)[0]["line"], (40 << 10) + 1);
}

#[test]
fn too_many_messages_of_one_kind_get_a_warning() {
    let log: String = (200..400).map(|arch| TOO_NEW.replace("120", &arch.to_string())).collect();
    explain(format!("{log}\n{TORCH}"), "").code(0).says("only the first 100").prints("PyTorch");
}

#[test]
fn an_unknown_log_shows_the_lines_that_name_an_arch() {
    let run = explain(
        "start\nodd: no luck with sm_86\nwasm_32\nneeds PTX ISA version 8.4\n",
        "--cuda 12.0",
    );
    let run = run.code(1).prints(
        "line 2: odd: no luck with sm_86\n  see:   nvptx-featgen query --arch sm_86 --cuda 12.0",
    );
    let run = run.prints("query --ptx 8.4 --cuda 12.0");
    assert!(!run.stdout.contains("wasm") && !run.stderr.contains("2>&1"));
    explain("\n", "").code(1).says("2>&1");
}

#[test]
fn harmless_lines_of_the_same_shape_hide_no_message() {
    for (harmless, real) in [
        (
            "error: identifier \"__mine_#\" is undefined",
            "error: identifier \"__dp4a\" is undefined",
        ),
        ("error: unknown target CPU 'cpu#'", "error: unknown target CPU 'sm_8.6'"),
        ("Unknown modifier '.odd#'", "Unknown modifier '.e2m1x2'"),
        ("error #: sm_80 is not supported", "error: requires sm_80, but got sm_75"),
        (
            "application ptx input, line #; fatal: Unsupported .version 8.4; current version is '8.2'",
            "application ptx input, line 1; fatal: Unsupported .version 8.5; current version is '8.2'",
        ),
    ] {
        let noise: String =
            (0..300).map(|n| harmless.replace('#', &n.to_string()) + "\n").collect();
        let json = explain(noise + real, "--json").code(0).json();
        assert_eq!(json["messages"].as_array().unwrap().last().unwrap()["line"], 301, "{real}");
        assert_eq!(json["warnings"], Value::Array(Vec::new()));
    }
}

#[test]
fn a_repeated_first_line_hides_no_message() {
    let first = "Found GPU0 X which is of compute capability (CC) 6.1.\n";
    let rest = "PyTorch was built for:\n- 7.5 which supports hardware CC >=7.5\n";
    assert_eq!(causes(first.repeat(3000) + rest), causes(format!("{first}{rest}")));
}

#[test]
fn a_long_line_is_not_cut_inside_a_word() {
    for shift in 0..8 {
        let words = "complete ".repeat(20);
        let log = format!("{words}{} sm_86 {words}", "x".repeat(shift));
        let json = explain(log, "--json").code(1).json();
        let text = json["lines"][0]["text"].as_str().unwrap();
        assert!(text.starts_with("complete ") && text.ends_with(" complete"), "{text}");
    }
}

#[test]
fn a_line_that_names_several_archs_is_quoted_once() {
    let answer = explain("building for sm_70 and sm_80\nlinking sm_90\n", "").code(1);
    assert_eq!(
        answer.stdout,
        "No message of the log has a known cause, but these lines may help.

line 1: building for sm_70 and sm_80
  see:   nvptx-featgen query --arch sm_70
  see:   nvptx-featgen query --arch sm_80

line 2: linking sm_90
  see:   nvptx-featgen query --arch sm_90
"
    );
}

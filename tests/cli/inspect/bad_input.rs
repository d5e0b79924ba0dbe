//! Damaged files, and input past the limits.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::*;

fn samples() -> Vec<Vec<u8>> {
    let packed = entry(2, "90a", ZSTD, &new_cubin("90a"));
    let binary = fatbin(&[packed, ptx("90", 87), group(&[real("80"), real("86")])]);
    let object = library(std::slice::from_ref(&binary));
    let dll = coff(".nv_fatb", &binary, true);
    vec![
        archive(std::slice::from_ref(&object)),
        zip(&[("a", object.clone())]),
        gzip(&tar(&[("a", object.clone())])),
        xz(&tar(&[("a", object.clone())])),
        new_cubin("100f"),
        dll,
        object,
        binary,
    ]
}

#[test]
fn a_cut_file_is_named_and_the_others_are_still_reported() {
    let scratch = Scratch::new();
    scratch.write("in/good", fatbin(&[real("80")]));
    let mut names = Vec::new();
    for (index, sample) in samples().iter().enumerate() {
        for len in (12..sample.len()).step_by(29) {
            names.push(format!("in/{index}-{len}"));
            scratch.write(&names[names.len() - 1], &sample[..len]);
        }
    }
    let run = scratch.run("inspect in gone --json --gpu 8.0").code(2).says("cannot read gone");
    // A tarball that is cut after its member has still given that member.
    let report = run.json();
    assert_eq!(
        Vec::from_iter(paths(&report).into_iter().filter(|path| !path.ends_with("/a"))),
        ["in/good"]
    );
    assert_eq!(run.json()["ok"], false);
    for name in names {
        assert!(run.stderr.contains(&format!("cannot read {name}: ")), "{name}: {}", run.stderr);
    }
}

#[test]
fn no_damage_makes_it_panic() {
    let mut runner = TestRunner::deterministic();
    let byte = prop_oneof![Just(0), Just(0xff), any::<u8>()];
    let damage = prop::collection::vec((any::<Index>(), byte, 1..9usize), 1..4);
    let scratch = Scratch::new();
    for (index, sample) in samples().iter().cycle().take(3000).enumerate() {
        let mut bytes = sample.clone();
        for (place, byte, len) in damage.new_tree(&mut runner).unwrap().current() {
            bytes.iter_mut().skip(place.index(sample.len())).take(len).for_each(|old| *old = byte);
        }
        scratch.write(format!("in/{index}"), bytes);
    }
    let report = scratch.run("inspect in --json --gpu 9.0 --driver 570.26").code(2).json();
    assert!(paths(&report).len() > 500, "damage to a kernel's own bytes is not noticed");
}

#[test]
fn a_zip_past_a_limit_is_refused() {
    let binary = fatbin(&[real("80")]);
    let nested = |depth| (0..depth).fold(binary.clone(), |inner, _| zip(&[("z", inner)]));
    inspect(nested(3), "").code(0);
    inspect(nested(4), "").code(2).says("x/z/z/z: zips are nested deeper than the limit of 3");

    // The size that the zip's directory states is enough for a refusal.
    let mut bomb = nested(1);
    let directory = bomb.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[directory + 26] = 1;
    inspect(&bomb, "").code(2).says("x/z: it is damaged");
    bomb[directory + 27] = 0x7f;
    inspect(&bomb, "").code(2).says("limit of 200 times the size of the zip");
}

#[test]
fn a_members_name_stays_text() {
    let scratch = Scratch::new();
    let name = "../../out\x1b[2J\nyes: all";
    scratch.write("deep/er/w.zip", zip(&[(name, fatbin(&[real("80")]))]));
    let run = scratch.run("inspect deep/er/w.zip --gpu 9.0").code(1);
    assert!(!run.stdout.contains('\x1b') && !run.stdout.contains("\nyes"));
    assert_eq!(files(&scratch.path("")).len(), 1);
    let report = scratch.run("inspect deep/er/w.zip --json").code(0).json();
    assert_eq!(paths(&report), [format!("deep/er/w.zip/{name}")]);
}

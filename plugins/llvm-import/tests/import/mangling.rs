//! The parser of mangled names, on clang's own and on random ones. `SPVFORGE_MANGLING_CASES` sets how many.

use std::process::Command;

use fastrand::Rng;
use spvforge_llvm_import_passes::is_import;
use spvforge_llvm_import_passes::mangling::{Base, Parameter, parameters, split};

fn parsed(symbol: &str) -> Option<(&str, Vec<Parameter<'_>>)> {
    split(symbol).and_then(|(name, rest)| Some((name, parameters(rest)?)))
}

#[test]
fn reads_what_clang_writes() {
    let of = |base, lanes, indirection| Parameter { base, lanes, indirection };
    let (float4, int) = (of(Base::Float(32), 4, 0), of(Base::Signed(32), 1, 0));
    assert_eq!(parsed("_Z12get_work_dimv"), Some(("get_work_dim", vec![])));
    assert_eq!(parsed("_Z5fractDv4_fPU3AS1S_"), Some(("fract", vec![float4, of(Base::Float(32), 4, 1)])));
    let (pointer, order) = (of(Base::Signed(32), 1, 1), of(Base::Named("memory_order"), 1, 0));
    let exchange = "_Z39atomic_compare_exchange_strong_explicitPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_";
    assert_eq!(parsed(exchange).map(|found| found.1), Some(vec![pointer, pointer, int, order, order]));
    for bad in [
        "_Z",
        "_Z0v",
        "_Z9shorti",
        "_Z1f",
        "_Z1fS_",
        "_Z1fP",
        "_Z1fDv0_f",
        "_Z1fDv2_Dv2_f",
        "_Z1é",
        "_ZN1a1bEv",
    ] {
        assert_eq!(parsed(bad), None, "{bad}");
    }
}

#[test]
fn no_overload_in_clangs_header_is_taken_for_the_users() {
    let flags =
        "-target spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -fsyntax-only -Xclang -ast-dump=json";
    let mut clang = Command::new("clang-19");
    let dump =
        clang.args(flags.split(' ')).args(["-xcl", "/dev/null"]).output().expect("clang-19 runs").stdout;
    let dump = String::from_utf8_lossy(&dump);
    let names =
        dump.lines().filter_map(|line| line.trim().strip_prefix("\"mangledName\": \"")?.split('"').next());
    let names: Vec<&str> = names.filter(|name| name.starts_with("_Z")).collect();
    assert!(names.len() > 10_000, "{}", names.len());
    // These are left to the driver.
    let is_vendors = |name: &str| {
        ["amd_", "intel_sub_group_avc_", "intel_sub_group_ime_"].iter().any(|part| name.contains(part))
    };
    assert_eq!(Vec::from_iter(names.into_iter().filter(|name| is_import(name) != is_vendors(name))), [""; 0]);
}

/// A valid list, with what it means. Substitutions are numbered as in the Itanium C++ ABI.
fn random_list(rng: &mut Rng) -> (String, Vec<Parameter<'static>>) {
    const BASES: [(&str, Base<'_>); 7] = [
        ("c", Base::Signed(8)),
        ("t", Base::Unsigned(16)),
        ("l", Base::Signed(64)),
        ("Dh", Base::Float(16)),
        ("d", Base::Float(64)),
        ("9ocl_event", Base::Named("ocl_event")),
        ("12memory_order", Base::Named("memory_order")),
    ];
    let (mut text, mut list, mut candidates) = (String::new(), Vec::new(), Vec::<Parameter<'_>>::new());
    for _ in 0..rng.usize(1..9) {
        let (code, base) = BASES[rng.usize(..BASES.len())];
        let (mut code, mut ty) = (code.to_owned(), Parameter { base, lanes: 1, indirection: 0 });
        if !candidates.is_empty() && rng.bool() {
            let index = rng.usize(..candidates.len().min(37));
            let digit = index.checked_sub(1).and_then(|number| char::from_digit(number as u32, 36));
            (code, ty) = (format!("S{}_", String::from_iter(digit).to_uppercase()), candidates[index]);
        } else if let Base::Named(_) = base {
            candidates.push(ty);
        } else if rng.bool() {
            ty.lanes = [2, 3, 4, 8, 16][rng.usize(..5)];
            code = format!("Dv{}_{code}", ty.lanes);
            candidates.push(ty);
        }
        for _ in 0..rng.usize(..3) {
            let qualifiers: &[&str] =
                [&[][..], &["K"], &["U3AS1VK"], &["U7_Atomic", "U3AS3V"]][rng.usize(..4)];
            for qualifier in qualifiers {
                code.insert_str(0, qualifier);
                candidates.push(ty);
            }
            code.insert(0, 'P');
            ty.indirection += 1;
            candidates.push(ty);
        }
        text += &code;
        list.push(ty);
    }
    (text, list)
}

#[test]
fn random_names_are_read_rightly_and_damaged_ones_safely() {
    let count =
        std::env::var("SPVFORGE_MANGLING_CASES").map_or(20_000, |count| count.parse().expect("a number"));
    let noise: Vec<char> = "PSUDVKv_0123456789Zhé\0".chars().collect();
    let mut refused = 0;
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let (text, list) = random_list(&mut rng);
        let symbol = format!("_Z4name{text}");
        assert_eq!(parsed(&symbol), Some(("name", list)), "seed {seed}: {symbol}");

        let mut damaged: Vec<char> = symbol.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let start = rng.usize(..=damaged.len());
            let inserted =
                std::iter::repeat_n(noise[rng.usize(..noise.len())], [0, 1, 1, 25][rng.usize(..4)]);
            damaged.splice(start..damaged.len().min(start + rng.usize(..3)), inserted);
        }
        let damaged = String::from_iter(damaged);
        match parsed(&damaged) {
            Some((name, list)) => {
                assert!(
                    name.len() + list.len() < damaged.len() && list.iter().all(|one| one.lanes > 0),
                    "{damaged}"
                );
            }
            None => refused += 1,
        }
    }
    println!("{count} valid names read; {refused} of as many damaged ones refused");
    assert!(refused > count / 2 && refused < count);
    assert_eq!(
        parsed(&format!("_Z1f{}i", "P".repeat(1_000_000))).map(|found| found.1[0].indirection),
        Some(1_000_000)
    );
}

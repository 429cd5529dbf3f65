//! Recipes as users write and change them.

use gsmax_nn::HeadKind;

use super::built_in::BUILT_IN;
use super::{Recipe, Schedule};
use crate::Result;

fn load(name: &str, changes: &[&str]) -> Result<Recipe> {
    Recipe::load(name, &changes.iter().map(|it| it.parse().unwrap()).collect::<Vec<_>>())
}

#[test]
fn built_in_recipes_survive_a_round_trip() {
    for (name, _) in BUILT_IN {
        let recipe = load(name, &[]).unwrap();
        assert_eq!(Recipe::parse(&recipe.to_toml(), &[]).unwrap(), recipe);
    }
}

#[test]
fn small_imagenet_has_66_classes_in_10_groups_unless_a_file_names_others() {
    let groups = load("small-imagenet-wrn", &[]).unwrap().data.groups.unwrap();
    assert_eq!((groups.len(), groups.values().flatten().count()), (10, 66));

    let file = tempfile::NamedTempFile::new().unwrap();
    let change = format!("data.groups={}", file.path().display());
    std::fs::write(&file, "[cats]\nn1 = 'lion'").unwrap();
    let recipe = load("small-imagenet-wrn", &[&change]).unwrap();
    assert!(recipe.to_toml().contains("[data.groups.cats]\nn1 = \"lion\""));
    std::fs::write(&file, "n1,cats").unwrap();
    let message = load("small-imagenet-wrn", &[&change]).unwrap_err().to_string();
    assert!(message.contains(&*file.path().to_string_lossy()), "{message}");
}

#[test]
fn cifar100_small_departs_from_the_defaults_as_the_docs_say() {
    let differences = Recipe::load("cifar100-small", &[]).unwrap().differences(&Recipe::default());
    let keys: Vec<_> = differences.iter().filter_map(|it| it.split(' ').next()).collect();
    let expected = "augment.flip_scored augment.shift data.whitening.bias data.whitening.length \
            epochs head.finer.factor head.finer.heads head.temperature network.widths \
            optimiser.weight_decay schedule.warm_up";
    assert_eq!(keys.join(" "), expected);
}

#[test]
fn overrides_take_numbers_lists_bare_text_and_nothing() {
    let changes =
        ["optimiser.rate = 1", "network.widths=", "network.name=wrn-10-1", "subclasses=[2,3]"];
    let recipe = load("demo", &changes).unwrap();
    assert_eq!(recipe.optimiser.rate, 1.0);
    assert_eq!((recipe.network.name.as_str(), recipe.network.widths), ("wrn-10-1", None));
    assert_eq!(recipe.subclasses, Some(crate::recipe::Subclasses::PerClass(vec![2, 3])));
}

#[test]
fn a_new_kind_starts_from_its_own_defaults_whatever_the_order() {
    let head = load("demo", &["head.normalise_logits=true", "head.kind=paper"]).unwrap().head;
    assert_eq!((head.kind, head.balance, head.neighbours), (HeadKind::Paper, 0.0, None));
    assert!(head.normalises_logits());
    let schedule = load("cifar100-wrn", &["schedule.kind=constant"]).unwrap().schedule;
    assert_eq!(schedule, Schedule::Constant {});
}

#[test]
fn a_new_network_drops_the_recipes_own_layers_but_not_the_users() {
    for (name, _) in BUILT_IN {
        let network = load(name, &["network.name=wrn-10-1"]).unwrap().network;
        assert!(network.widths.is_none() && network.stack.is_none(), "{name}");
    }
    let widths = |changes| load("demo", changes).map(|recipe| recipe.network.widths);
    assert_eq!(widths(&["network.name=small"]).unwrap(), widths(&[]).unwrap());
    assert!(widths(&["network.widths=[[8]]", "network.name=wrn-10-1"]).is_err());
}

#[test]
fn the_same_kind_keeps_its_settings() {
    let recipe = Recipe::parse("head.balance = 2", &["head.kind=discover".parse().unwrap()]);
    assert_eq!(recipe.unwrap().head.balance, 2.0);
}

#[test]
fn mistakes_are_named() {
    for (change, expected) in [
        ("epoch=3", "unknown field `epoch`"),
        ("head.temprature=1", "unknown field `temprature`"),
        ("head.neighbors.weight=1", "unknown field `neighbors`"),
        ("head.temprature=", "temprature"),
        ("schedule.factor=0.1", "unknown field `factor`"),
        ("head.kind=best", "unknown variant `best`"),
        ("epochs=-1", "epochs"),
        ("epochs=ten", "epochs"),
        ("epochs.first=1", "epochs is not a table"),
        ("version=2", "version 2"),
        ("batch=0", "batch is 0"),
        ("optimiser.rate=nan", "optimiser.rate is NaN"),
        ("augment.warp_until=85", "augment.warp_until is 85"),
        ("head.finer.factor=0", "head.finer.factor is 0"),
        ("head.temperature=0", "head.temperature is 0"),
        ("network.name=wrn-28", "wrn-DEPTH-WIDTH"),
        ("network.name=wrn-99999999994-1", "the depth in network.name is 99999999994"),
        ("network.name=wrn-10-99999999999", "the width in network.name is 99999999999"),
        ("network.widths=[[4294967296]]", "a width in network.widths is 4294967296"),
        ("batch=1", "head.normalise_logits needs at least 2"),
        ("subclasses=five", "a count for each class"),
    ] {
        let message = load("cifar100-small", &[change]).unwrap_err().to_string();
        assert!(message.contains(expected), "{change}: {message}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (name, text) = BUILT_IN[0];
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), windows.into_bytes(), utf16] {
        let path = folder.path().join("recipe.toml");
        std::fs::write::<_, Vec<u8>>(&path, bytes).unwrap();
        assert_eq!(
            Recipe::load(path, &[]).unwrap().differences(&load(name, &[]).unwrap()),
            [""; 0]
        );
    }
}

#[test]
fn a_stopped_run_keeps_its_recipe_when_the_built_in_one_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = load("cifar100-small", &["epochs=7", "optimiser.rate=0.3", "seed=4"]).unwrap();
    // The first release did not store the name.
    for stored in [earlier.clone(), Recipe { based_on: None, ..earlier }] {
        std::fs::write(folder.path().join("recipe.toml"), stored.to_toml()).unwrap();
        let resumed = |name, changes| load(name, changes).unwrap().resuming(folder.path());
        assert_eq!(resumed("cifar100-small", &["seed=4"]), stored);
        assert_eq!(resumed("cifar100-small", &["seed=5"]).seed, 5);
        assert_ne!(resumed("demo", &[]), stored);
    }
}

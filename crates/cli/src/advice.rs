//! The libraries say what went wrong. This adds which flag would mend it.

use gsmax_data::Error as Data;
use gsmax_discover::Error as Discover;
use gsmax_encode::Error as Encode;
use gsmax_run::Error as Run;
use gsmax_train::{Error as Train, Fault};

pub fn explained(error: &anyhow::Error) -> String {
    if let Some(Discover::Setting { name, cause }) = error.downcast_ref() {
        return format!("--{name} {cause}");
    }
    let advice = (error.downcast_ref().and_then(for_discover))
        .or_else(|| error.downcast_ref().and_then(for_train))
        .or_else(|| error.downcast_ref().and_then(for_run));
    advice.map_or_else(|| format!("{error:#}"), |advice| format!("{error:#}; {advice}"))
}

fn for_discover(error: &Discover) -> Option<String> {
    let advice = match error {
        Discover::Cancelled => "the same command with --resume goes on, without any --overwrite",
        Discover::OneClass => "use a pretrained --backbone",
        Discover::WouldReplace(_) | Discover::AmongItems(_) => "choose another --out",
        Discover::NotOurs { .. } => "choose another --out, or add --overwrite",
        Discover::Encode(Encode::Download { .. }) => {
            "give a copy of its files as --backbone FOLDER, or a ResNet's weights as --backbone FILE; for images, \
             there are also the smaller --backbone resnet18, and --backbone none to train from scratch"
        }
        Discover::Encode(Encode::Backbone { .. }) => {
            "save them with a row for each item, and run gsmax discover x.npy --labels FILE"
        }
        Discover::Encode(Encode::Overflow(_)) => "make them with --precision f32",
        Discover::Data(Data::WhichColumn { fields, .. }) => {
            let flag = |field: &&str| match *field {
                "features" => "--feature-columns".into(),
                field => format!("--{field}-column"),
            };
            return Some(format!(
                "choose with {}",
                Vec::from_iter(fields.iter().map(flag)).join(" or ")
            ));
        }
        Discover::Train(error) => return for_train(error),
        Discover::Run(error) => return for_run(error),
        _ => return None,
    };
    Some(advice.into())
}

fn for_train(error: &Train) -> Option<String> {
    match error {
        Train::Stopped { .. } => {
            Some("the same command with --resume goes on, without any --overwrite".into())
        }
        Train::Recipe { fault: Fault::Stray { key, .. }, .. } => {
            Some(format!("--set {key}= removes it"))
        }
        Train::Unfit(Fault::NoSubclasses) => Some("give a count, as in --set subclasses=3".into()),
        Train::Run(error) => for_run(error),
        _ => None,
    }
}

fn for_run(error: &Run) -> Option<String> {
    let advice = match error {
        Run::Occupied(_) => "choose another --out, or add --overwrite",
        Run::OtherRun { .. } => "choose another --out, or replace that run with --overwrite",
        Run::Edits { cause: gsmax_run::EditsError::OtherModel, .. } => {
            "to carry names over to new data, search it with discover --from"
        }
        Run::Unfinished(_) => {
            "repeat its train command with --resume, or its discover command with --overwrite"
        }
        _ => return None,
    };
    Some(advice.into())
}

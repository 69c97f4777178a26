//! Every command that reads a file takes a folder.

use super::{LAKE, column, joined, names, tree};
use crate::sandbox::Sandbox;

/// The same hourly rows as the folder `lake`, by day, and as `whole.csv`.
fn both() -> Sandbox {
    let (sandbox, mut whole) = (Sandbox::with(&[]), "t,x,y,day\n".to_owned());
    for day in 1..=9 {
        let row = |hour: i32| {
            let x = 10.0 + (f64::from(24 * day + hour) / 4.0).sin() * 5.0;
            let y =
                if (hour + day) % 11 == 0 { String::new() } else { format!("{:.1}", 2.0 * x + f64::from(hour % 3)) };
            format!("2024-03-0{day}T{hour:02}:00,{x:.1},{y}")
        };
        sandbox.write(
            &format!("lake/day=d{day}/a.csv"),
            "t,x,y\n".to_owned() + &(0..24).map(|hour| row(hour) + "\n").collect::<String>(),
        );
        whole.extend((0..24).map(|hour| format!("{},d{day}\n", row(hour))));
    }
    sandbox.write("whole.csv", whole);
    sandbox
}

#[test]
fn commands_say_of_a_folder_what_they_say_of_its_rows_in_one_file() {
    let sandbox = both();
    sandbox.write("s.pol", "noise(1) on x\nprepare p { fill interpolate on y }\n");
    let commands: [&[&str]; 6] = [
        &["profile", "--window", "2d"],
        &["init"],
        &["learn"],
        &["explain", "s.pol"],
        &["clean", "-q", "s.pol"],
        &["suggest", "--target", "y", "--model", "knn"],
    ];
    for command in commands {
        let said = |input: &str| {
            sandbox.pol(&[command, &[input]].concat()).ok().replace(input, "INPUT").replace("  header 1\n", "")
        };
        assert_eq!(said("lake"), said("whole.csv"), "{command:?}");
    }
    assert_eq!(sandbox.pol(&["check", "s.pol", "lake"]).stderr, "no errors\n");
    sandbox.pol(&["check", "-e", "missing on dax", "lake"]).fails(1, &["dax", "day"]);
}

#[test]
fn clean_writes_the_tree_and_its_new_rows_stay_in_their_partition() {
    let sandbox = Sandbox::with(&LAKE);
    sandbox.write("lake/site=a/2.csv", "t,x,y\n2024-03-01T03:00,4.5,40\n");
    std::fs::remove_dir_all(sandbox.path("lake/site=b")).unwrap();
    sandbox.pol(&["clean", "-q", "-e", "upsample(1h); fill interpolate", "lake", "-o", "out"]).ok();
    assert_eq!(names(&sandbox, "out"), names(&sandbox, "lake"));
    assert_eq!(sandbox.read("out/site=a/2.csv"), "t,x,y\n2024-03-01T02:00,3.5,30\n2024-03-01T03:00,4.5,40\n");
}

#[test]
fn a_repair_of_a_polluted_folder_is_scored_as_that_of_a_file() {
    let sandbox = both();
    let score = |[clean, dirty, repaired]: [&str; 3]| {
        sandbox
            .pol(&["run", "-q", "-e", "offset(100) on x when chance(3%)", clean, "-o", dirty, "--log", "log.csv"])
            .ok();
        let steps = "detect zscore(3) on x repair interpolate";
        sandbox.pol(&["clean", "-q", "-e", steps, dirty, "-o", repaired, "--found", "found.csv"]).ok();
        sandbox
            .pol(&["score", "--log", "log.csv", "--found", "found.csv", "--data", dirty, "--repaired", repaired])
            .ok()
    };
    let of_folder = score(["lake", "dirty", "out"]);
    assert!(of_folder.contains("offset_x"), "{of_folder}");
    assert_eq!(of_folder, score(["whole.csv", "dirty.csv", "out.csv"]));
}

#[cfg(unix)]
#[test]
fn search_and_mutate_hand_their_command_a_polluted_folder() {
    let sandbox = Sandbox::with(&LAKE);
    sandbox.write("f.pol", "neg: scale(-1) on x when x == 6.5");
    let before = tree(&sandbox, "lake");
    sandbox
        .pol(&["search", "lake", "--faults", "f.pol", "--run", "! grep -q ,- {}/site=b/1.csv && test -f {}/_SUCCESS"])
        .fails(3, &[]);
    assert_eq!(column(&joined(&sandbox, "found/lake"), "x"), "1.5 2.5 3.5 4.5 5.5 -6.5 7.5 8.5");
    let check = "! grep -rq ,- {dir}/lake";
    sandbox.pol(&["mutate", "lake", "--faults", "f.pol", "--check", check, "--min", "100%"]).ok();
    assert_eq!(tree(&sandbox, "lake"), before);
}

#[test]
fn an_experiment_has_the_same_result_in_every_format() {
    let sandbox = both();
    sandbox.write(
        "e.pol",
        "missing on x when chance(10%)\nprepare p { fill interpolate on x }\nexperiment e { window all }",
    );
    sandbox.pol(&["run", "-q", "-e", "", "lake", "-o", "lines", "--to", "jsonl"]).ok();
    let result = |input: &str| {
        let said = sandbox.pol(&["experiment", "e.pol", input, "-o", &format!("of-{input}")]);
        (said.stderr.clone() + &said.ok()).split_once("error left").unwrap().1.lines().take(3).collect::<String>()
    };
    assert_eq!([result("lake"), result("lines")], [result("whole.csv"), result("whole.csv")]);
}

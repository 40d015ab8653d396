//! Swarms, run through GNU parallel.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

const JOBS: &str = "--jobs 6 --memory 8M --time 20s --eda-generations 2";

fn shell(sandbox: &Sandbox, script: &str) -> Run {
    Run::of(sandbox.program("sh").args(["-c", script]).env("PARALLEL_HOME", sandbox.path(".parallel")))
}

fn run_swarm(sandbox: &Sandbox, arguments: &str) {
    let plan = sandbox.run(&format!("swarm plan {arguments} {JOBS}")).exits(0);
    assert_eq!(plan.stdout.as_bytes(), sandbox.read("swarm/jobs.txt"));
    shell(sandbox, "cd / && parallel -j2 < \"$OLDPWD/swarm/jobs.txt\"").exits(0);
}

fn folder_of(sandbox: &Sandbox, job: u32) -> String {
    let name = sandbox.list("swarm").into_iter().find(|name| name.starts_with(&format!("job-{job}.")));
    format!("swarm/{}", name.unwrap())
}

fn warnings(report: &Value) -> String {
    report["diagnostics"].as_array().unwrap().iter().map(|warning| format!("{}\n", warning["message"])).collect()
}

#[test]
fn the_jobs_differ_and_the_shortest_trail_wins() {
    let sandbox = Sandbox::new();
    let model = "byte n; active [2] proctype p() { do :: n = n + STEP :: n++ :: assert(n < 40) od }";
    sandbox.write("it's $here.pml", model);
    let mut plan = sandbox.command(&format!("swarm plan -D STEP=5 --no-shorten --seed 70 {JOBS}"));
    let list = Run::of(plan.arg("it's $here.pml")).exits(0).stdout;
    for (seed, line) in (70..).zip(list.lines()) {
        assert!(line.contains(&format!("--seed {seed} ")), "{line}");
    }
    assert!(
        ["auto", "bitstate", "eda", "astar", "dfs"].iter().all(|engine| list.contains(&format!("--engine {engine}")))
    );
    shell(&sandbox, "parallel -j2 < swarm/jobs.txt").exits(0);

    let report = sandbox.run("swarm merge --json --trail best.trail").exits(1).json();
    let (result, jobs) = (&report["results"][0], &report["jobs"]);
    assert_eq!((&result["kind"], &result["steps"], &result["found_by"]), (&json!("assertion"), &json!(9), &json!(6)));
    assert_eq!((&jobs["finished"], warnings(&report)), (&json!(6), String::new()));
    Run::of(sandbox.command("replay").args(["it's $here.pml", "best.trail"])).exits(1).says("9 steps");

    fs::remove_dir_all(sandbox.path(folder_of(&sandbox, result["job"].as_u64().unwrap() as u32))).unwrap();
    sandbox.run("swarm merge").exits(1).says("found by 5 jobs").says("5 of 6 jobs finished");
}

#[test]
fn lost_repeated_and_half_written_jobs_are_reported_and_harm_nothing() {
    let sandbox = Sandbox::new();
    run_swarm(&sandbox, "race.pml");
    let steps = sandbox.run("swarm merge --json").exits(1).first_result()["steps"].take();

    fs::remove_dir_all(sandbox.path(folder_of(&sandbox, 2))).unwrap();
    shell(&sandbox, "sed -n 3p swarm/jobs.txt | parallel").exits(0);
    fs::remove_file(sandbox.path(folder_of(&sandbox, 4) + "/report.json")).unwrap();
    for name in ["report.json", "race.safety.trail"] {
        let path = format!("{}/{name}", folder_of(&sandbox, 5));
        let whole = sandbox.read(&path);
        sandbox.write(path, &whole[..whole.len() / 2]);
    }
    sandbox.write("swarm/job-77.stray/report.json", "{}");

    let report = sandbox.run("swarm merge --json").exits(1).json();
    assert_eq!(
        report["jobs"],
        json!({"planned": 6, "finished": 3, "lost": [2], "unfinished": [4, 5], "repeated": [3]})
    );
    assert_eq!((&report["results"][0]["steps"], &report["results"][0]["found_by"]), (&steps, &json!(4)));
    for words in ["job 2 is lost", "job 3 is repeated", "no report", "half-written", "trail is damaged", "no job 77"] {
        assert!(warnings(&report).contains(words), "`{words}` is not in:\n{}", warnings(&report));
    }

    shell(&sandbox, "rm swarm/*/*.trail").exits(0);
    sandbox.run("swarm merge").exits(3).says("no trail of it replays");
}

#[test]
fn a_proof_counts_only_from_a_whole_report_on_the_same_question() {
    let sandbox = Sandbox::new();
    sandbox.run("swarm plan race.pml --jobs 1 --dir strict").exits(0);
    sandbox.run("swarm merge strict").exits(3).says("no job has finished");

    sandbox.run("swarm plan race.pml --jobs 1 --ignore assertion").exits(0);
    shell(&sandbox, "parallel < swarm/jobs.txt && cp -r swarm/job-1.* strict").exits(0);
    sandbox.run("swarm merge").exits(0).says("safety: holds");
    assert!(sandbox.run("swarm merge strict").exits(3).stderr.contains("another model or options"));

    sandbox.run("swarm plan race.pml --jobs 1").refuses("holds the results of another plan");
    sandbox.write("race.pml", "init { skip }");
    sandbox.run("swarm merge").refuses("the model has changed");
}

#[test]
fn a_proof_does_not_outlive_a_change_to_a_claim_a_macro_or_a_line_end() {
    let model = "#define P (x < 9)\nbyte x; init { x = 5 - 1; assert(x == 4) }";
    let claim = "never { do :: x > 8 -> break :: else od }";
    for (file, changed) in [
        ("m.pml", model.replace("x < 9", "x < 1")),
        ("m.pml", model.replace("5 - 1", "5\n- 1")),
        ("m.never", claim.replace("x > 8", "x > 0")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("m.pml", model);
        sandbox.write("m.never", claim);
        sandbox.run("swarm plan m.pml --claim m.never --ltl []P --jobs 1 --memory 8M").exits(0);
        shell(&sandbox, "sh swarm/jobs.txt").exits(0);
        sandbox.run("swarm merge").exits(0);
        sandbox.write(file, &changed);
        sandbox.run("swarm merge").refuses("the model has changed");
    }
}

#[test]
fn a_job_array_runs_the_job_that_slurm_names() {
    let sandbox = Sandbox::new();
    let script = sandbox.run(&format!("swarm plan race.pml --format slurm {JOBS}")).exits(0);
    script.says("#SBATCH --array=1-6\n").says("#SBATCH --mem=264M\n").says("#SBATCH --time=6\n");
    shell(&sandbox, "sh swarm/jobs.sbatch").exits(2);
    shell(&sandbox, "SLURM_ARRAY_TASK_ID=2 sh swarm/jobs.sbatch").exits(0);
    let result = sandbox.run("swarm merge --json").exits(1).first_result();
    assert_eq!((&result["job"], &result["engine"]), (&json!(2), &json!("bitstate")));
}

#[test]
fn a_mistake_is_refused_before_any_job_runs() {
    let sandbox = Sandbox::new();
    sandbox.run("swarm plan -").refuses("standard input");
    sandbox.run("swarm plan race.pml --trail x").refuses("a plan takes no");
    sandbox.run("swarm plan race.pml --property nonesuch").refuses("nonesuch");
    sandbox.run("swarm merge").refuses("cannot read the plan");
}

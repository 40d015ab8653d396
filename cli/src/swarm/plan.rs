//! `gimlet swarm plan`: chooses the jobs, and writes them for a scheduler.

use std::io::{self, Write};
use std::path::{self, Path};
use std::time::Duration;
use std::{env, fs};

use super::{FORMAT, PLAN, Plan, PlanArgs, Question, Scheduler, runs, save_json};
use crate::args::{CheckArgs, EngineName};
use crate::commands::check::property_names;
use crate::exit::{Failure, Status, cause};
use crate::memory;
use crate::outputs::Kind;
use crate::sources::Sources;

const DEFAULT_TIME: Duration = Duration::from_secs(600);
/// What Slurm is asked for beyond a job's own limits: reading the model, replaying and saving lie outside them.
const SPARE_MINUTES: u64 = 5;
const SPARE_MIB: u64 = 256;

/// The first jobs. `dfs` and `astar` take no notice of the seed, so they do not recur.
const OPENING: [&str; 8] = [
    "auto",
    "bitstate",
    "eda",
    "astar --weight inf",
    "bitstate --depth 1000",
    "dfs",
    "eda --eda-context 2",
    "astar --weight 3",
];
/// The rest, in turn. The seed gives `bitstate` other hash functions and another order of successors.
const ROTA: [&str; 8] = [
    "bitstate",
    "eda",
    "bitstate --depth 200",
    "eda --eda-context 4",
    "bitstate --depth 10000",
    "random",
    "bitstate --depth 1000",
    "eda --eda-context 2",
];

pub fn plan(args: &PlanArgs) -> Result<Status, Failure> {
    let check = &args.check;
    require_plannable(check)?;
    let mut sources = Sources::new(&check.model, None);
    let model = super::read_model(check, &mut sources)?;
    let properties = property_names(&model, &check.options()?)?;
    let no_place = |error: io::Error| Failure::about(&args.dir, format!("cannot plan here: {}", cause(&error)));
    let (folder, dir) = (env::current_dir().map_err(no_place)?, path::absolute(&args.dir).map_err(no_place)?);
    let arguments = check_arguments()?;
    let jobs = (0..args.jobs.get()).map(|index| variation(check, &arguments, index.into())).collect();
    let plan = Plan { format: FORMAT, folder, arguments, question: Question::new(&sources, check)?, properties, jobs };

    let program = env::current_exe().map_err(no_place)?;
    let (name, script) = match (args.format, commands(&plan, &program, &dir)?) {
        (Scheduler::Parallel, commands) => ("jobs.txt", commands.join("\n") + "\n"),
        (Scheduler::Slurm, commands) => ("jobs.sbatch", job_array(check, &dir, &commands)),
    };
    fs::create_dir_all(&dir).map_err(no_place)?;
    // Results must never be taken for those of another plan.
    if !runs::find(&dir).map_err(no_place)?.is_empty() && runs::read_plan(&dir).ok().as_ref() != Some(&plan) {
        let message = format!("`{}` holds the results of another plan", args.dir.display());
        return Err(Failure::new(message, "choose another --dir, or delete this one"));
    }
    let mut outputs = sources.outputs();
    let script_file = outputs.reserve(&dir.join(name), Kind::Plan)?;
    save_json(&mut outputs, &dir.join(PLAN), Kind::Plan, &plan)?;
    script_file.save(script.as_bytes())?;
    crate::show::diagnostics(model.warnings());
    io::stdout().write_all(script.as_bytes()).map_err(Failure::Output)?;
    Ok(Status::Success)
}

fn require_plannable(check: &CheckArgs) -> Result<(), Failure> {
    if check.model.is_standard_input() {
        Err(Failure::new("the jobs cannot read the model from standard input", "save it in a file"))
    } else if check.json || check.trail.is_some() || check.trail_dir.is_some() || check.eda.eda_save.is_some() {
        let help = "the jobs save into --dir; give --json and --trail to `gimlet swarm merge`";
        Err(Failure::new("a plan takes no --json, --trail, --trail-dir or --eda-save", help))
    } else if check.certificate.is_some() {
        Err(Failure::new("a plan takes no --certificate, as every job would write the same file", "use `gimlet check`"))
    } else {
        Ok(())
    }
}

/// What followed `swarm plan` on the command line, less the options that the plan consumes.
fn check_arguments() -> Result<Vec<String>, Failure> {
    let (mut given, mut kept) = (env::args_os().skip(3), Vec::new());
    while let Some(argument) = given.next() {
        let argument = text(Path::new(&argument))?.to_owned();
        let (name, value) = argument.split_once('=').map_or((&*argument, None), |(name, value)| (name, Some(value)));
        if !["--jobs", "--dir", "--format", "--seed"].contains(&name) {
            kept.push(argument);
        } else if value.is_none() {
            given.next();
        }
    }
    Ok(kept)
}

/// The options of one job. They go before the user's, which thus override them.
fn variation(check: &CheckArgs, given: &[String], index: usize) -> Vec<String> {
    let recipe = OPENING.get(index).unwrap_or(&ROTA[index % ROTA.len()]);
    let is_engine_given = given.iter().any(|argument| argument.split('=').next() == Some("--engine"));
    let engine =
        if is_engine_given || check.engine != EngineName::Auto { String::new() } else { format!("--engine {recipe}") };
    let time = if check.time.is_some() { String::new() } else { format!("--time {}s", DEFAULT_TIME.as_secs()) };
    let threads = if check.threads.is_some() { "" } else { "--threads 1" };
    let options = format!("{engine} --seed {} {time} {threads}", check.seed.wrapping_add(index as u64));
    options.split_whitespace().map(String::from).collect()
}

fn text(path: &Path) -> Result<&str, Failure> {
    path.to_str().filter(|text| !text.contains(['\n', '\r', '\0'])).ok_or_else(|| {
        Failure::new(format!("{path:?} cannot stand in a list of commands"), "it must be Unicode, and on one line")
    })
}

/// One line of shell for each job.
fn commands(plan: &Plan, program: &Path, dir: &Path) -> Result<Vec<String>, Failure> {
    let quoted = |words: Vec<&str>| shlex::try_join(words).unwrap_or_default();
    let (folder, program, dir) = (quoted(vec![text(&plan.folder)?]), text(program)?, text(dir)?);
    let command = |(number, options): (u32, &Vec<String>)| {
        let number = number.to_string();
        let words = [program, "swarm", "job", "--dir", dir, "--job", &number].into_iter();
        format!(
            "cd {folder} && {}",
            quoted(words.chain(options.iter().chain(&plan.arguments).map(String::as_str)).collect())
        )
    };
    Ok((1..).zip(&plan.jobs).map(command).collect())
}

fn job_array(check: &CheckArgs, dir: &Path, commands: &[String]) -> String {
    let cases: String = (1..).zip(commands).map(|(number, command)| format!("    {number}) {command} ;;\n")).collect();
    format!(
        "#!/bin/sh\n\
         #SBATCH --job-name=gimlet-swarm\n\
         #SBATCH --array=1-{}\n\
         #SBATCH --cpus-per-task={}\n\
         #SBATCH --mem={}M\n\
         #SBATCH --time={}\n\
         #SBATCH --output=\"{}/slurm-%A_%a.log\"\n\
         case \"$SLURM_ARRAY_TASK_ID\" in\n{cases}    *) echo 'submit this script with sbatch' >&2; exit 2 ;;\nesac\n",
        commands.len(),
        check.threads.map_or(1, usize::from),
        check.memory.unwrap_or(memory::DEFAULT).div_ceil(1 << 20) + SPARE_MIB,
        check.time.unwrap_or(DEFAULT_TIME).as_secs().div_ceil(60) + SPARE_MINUTES,
        dir.display().to_string().replace('%', "%%").replace('"', "\\\""),
    )
}

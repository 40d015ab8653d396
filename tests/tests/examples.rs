//! The models in `examples/`, against known answers: Spin's, for those in Promela.

use std::fs;
use std::path::Path;

use gimlet_kernel::{NoIncludes, Source, SourceFile, Verdict};
use gimlet_tests::{MEMORY, check_model, compile_source, options, source};

#[test]
fn the_examples_have_their_known_verdicts_and_state_counts() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 40);
    for row in table.lines().skip(1) {
        let [file, defines, check, verdict, kinds, states, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let text = fs::read_to_string(folder.join(file)).unwrap();
        let source = if file.ends_with(".fts") { Source::fts(SourceFile::new(file, text)) } else { source(&text) };
        let source =
            defines.split(' ').filter(|&define| define != "-").fold(source, |source, define| source.define(define));
        let options = options(|options| {
            options.properties = vec![check.replace("count", "safety").replace("+fair", "")];
            options.reduce = check != "count";
            options.fair = check.ends_with("+fair");
            (options.ignore_deadlocks, options.ignore_assertions) = (check == "count", check == "count");
        });
        let outcome = check_model(&compile_source(&source, &mut NoIncludes), &options, MEMORY).results.remove(0);
        match outcome.verdict {
            Verdict::Holds => {
                assert!(verdict == "holds" && ["-", &outcome.states.to_string()].contains(&states), "{row}")
            }
            Verdict::Violated(kind) => {
                assert!(
                    verdict == "violated" && (kinds == "-" || kinds.contains(&format!("{kind:?}").to_lowercase())),
                    "{row}"
                );
            }
            Verdict::Inconclusive(_) => panic!("{row}: {:?}", outcome.message),
        }
    }
}

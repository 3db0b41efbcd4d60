//! No call that changes a world can be left out of recordings unnoticed.

use std::collections::BTreeMap;

/// The clock's readings are recorded, whatever gives them, and the others are recording itself.
const UNRECORDED: [&str; 5] =
    ["reset_clock", "set_clock", "start_recording", "stop_recording", "take_recording"];

/// The public methods of `World` in this source that can change it, and that reach no record.
fn unrecorded(source: &str) -> Vec<&str> {
    let mut bodies = BTreeMap::new();
    let (mut public, mut rest) = (Vec::new(), source);
    while let Some((before, after)) = rest.split_once("fn ") {
        let name = after.split(['(', '<']).next().unwrap();
        let body = after.split("\n    }\n").next().unwrap();
        let is_of_world =
            source[..source.len() - after.len()].rsplit("\nimpl").next().unwrap().starts_with(" World {");
        if is_of_world && body.split('{').next().unwrap().contains("&mut self") {
            public.extend(before.ends_with("pub ").then_some(name));
        }
        bodies.entry(name).or_insert_with(String::new).push_str(body);
        rest = after;
    }
    let mut recorded = vec!["record", "record_quickly", "after_step", "after_pull"];
    let calls =
        |body: &str, name: &str| body.contains(&format!(".{name}(")) || body.contains(&format!(".{name})("));
    while let Some((&name, _)) = bodies
        .iter()
        .find(|(name, body)| !recorded.contains(name) && recorded.iter().any(|callee| calls(body, callee)))
    {
        recorded.push(name);
    }
    public.retain(|name| !recorded.contains(name));
    public.sort_unstable();
    public
}

#[test]
fn each_call_that_changes_a_world_is_recorded() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/world")).unwrap();
    let source: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(unrecorded(&source), UNRECORDED);
    let forgetful = source.replace("self.record_quickly(|| Record::Remove { id });", "");
    assert!(unrecorded(&forgetful).contains(&"clear_objects"));
}

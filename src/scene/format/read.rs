//! Builds a scene from its text, and collects all that is wrong with it.

use std::sync::Arc;

use super::document::Document;
use super::include::gather;
use super::script_file::load_script;
use super::source::Source;
use crate::scene::check::{Crowding, Validator, check_cues, mass_warning, swing_warning};
use crate::scene::error::{Faults, SceneError};
use crate::scene::model::{Cue, Object, Origin, Scene};
use crate::scene::reflect::{ANY, Field};

/// An object as a file gave it. It can be checked only once all the others have been read.
struct Unchecked {
    object: Arc<Object>,
    /// The index of its file among the documents.
    document: usize,
    /// Its index in that file's list of its kind.
    index: usize,
    has_bad_key: bool,
}

pub fn read_scene(source: Source) -> Result<Scene, SceneError> {
    let mut scene = Scene { text: source.text.clone(), folder: source.folder.clone(), ..Scene::default() };
    let (mut documents, mut warnings) = gather(Document::new(source)?)?;
    let unchecked = read_objects(&mut scene, &mut documents);
    check_objects(&mut scene, &mut documents, unchecked);
    warnings.extend(documents.iter().flat_map(Document::warnings));
    let files = documents.iter().rev().filter_map(|document| document.source().path.clone());
    scene.origin = Origin::new(files.collect(), warnings);
    if let Some(main) = documents.last_mut() {
        main.read_into("world", &mut scene.world);
        main.read_into("view", &mut scene.view);
        main.check("view", |_, faults| Validator::new(&scene).check_view(faults));
        read_cues(&mut scene, main);
    }
    let mistakes: Vec<String> = documents.into_iter().flat_map(|document| document.into_error().mistakes).collect();
    if mistakes.is_empty() { Ok(scene) } else { Err(SceneError { mistakes }) }
}

fn read_objects(scene: &mut Scene, documents: &mut [Document]) -> Vec<Unchecked> {
    let mut unchecked = Vec::new();
    for (table, blank) in Object::KINDS {
        for (number, document) in documents.iter_mut().enumerate() {
            document.each(table, |index, entry, faults| {
                let (mut object, before) = (blank(), faults.found().len());
                object.record_mut().assign(entry, &ANY, faults);
                Validator::new(scene).check_name(object.name(), faults);
                let (object, has_bad_key) = (Arc::new(object), faults.found().len() > before);
                unchecked.push(Unchecked { object: object.clone(), document: number, index, has_bad_key });
                if !scene.objects.contains_key(object.name()) {
                    scene.objects.insert(object);
                }
            });
        }
    }
    unchecked
}

/// Applies the rules that span keys and objects, and loads the scripts' text.
fn check_objects(scene: &mut Scene, documents: &mut [Document], unchecked: Vec<Unchecked>) {
    let mut script_lines = vec![None; documents.len()];
    let mut crowding = Crowding::count(&scene.objects).err().map(|(name, cause)| (name.to_owned(), cause));
    for Unchecked { object, document, index, has_bad_key } in unchecked {
        let mut check = |source: &Source, faults: &mut Faults| {
            let before = faults.found().len();
            if let Some((_, cause)) = crowding.take_if(|(name, _)| name == object.name()) {
                faults.report_at("name", cause);
            }
            Validator::new(scene).check(&object, faults);
            if let Object::Script(script) = &*object {
                let lines = script_lines[document].get_or_insert_with(|| source.script_lines());
                let source_at = (&*source.name, lines.get(index).copied().unwrap_or(1));
                load_script(&mut scene.code, script, source.folder.as_deref(), source_at, faults);
            }
            if has_bad_key {
                faults.doubt_after(before);
            }
        };
        documents[document].check(object.kind(), |source, faults| faults.under(index, |faults| check(source, faults)));
        if let Object::Body(body) = &*object
            && let Some((key, cause)) = mass_warning(body)
        {
            documents[document].warn(object.kind(), index, key, cause);
        }
        if let Object::Coupling(coupling) = &*object
            && let Some(cause) = swing_warning(scene, coupling)
        {
            documents[document].warn(object.kind(), index, "terms", cause);
        }
    }
}

fn read_cues(scene: &mut Scene, document: &mut Document) {
    let mut cues: Vec<Cue> = Vec::new();
    document.each("cue", |_, entry, faults| {
        let (cue, before) = (cues.push_mut(Cue::default()), faults.found().len());
        cue.assign(entry, &ANY, faults);
        // A cue with a bad key is not tried out, since it would be reported a second time for that key.
        cue.enabled &= faults.found().len() == before;
    });
    scene.cues = cues.into();
    document.check("cue", |_, faults| check_cues(scene, faults));
}

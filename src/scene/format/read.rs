//! Builds a scene from its text, and collects all that is wrong with it.

use std::sync::Arc;

use super::document::Document;
use super::include::gather;
use super::script_file::load_script;
use super::source::Source;
use crate::scene::check::{Crowding, Validator, check_cues, mass_warning, swing_warning};
use crate::scene::error::{Faults, SceneError};
use crate::scene::instances::{Loader, Refusal};
use crate::scene::model::{Cue, Instance, Object, Origin, Scene};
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

/// A model that cannot be read gets a stand-in, and a warning.
pub fn read_scene(source: Source) -> Result<Scene, SceneError> {
    read_alone(source, false)
}

/// A model that cannot be read is a mistake.
pub fn read_strictly(source: Source) -> Result<Scene, SceneError> {
    read_alone(source, true)
}

fn read_alone(source: Source, needs_models: bool) -> Result<Scene, SceneError> {
    let mut loader = Loader::within(&source, needs_models);
    let outcome = read_with(source, &mut loader);
    outcome.map_err(|error| SceneError { mistakes: [loader.mistakes, error.mistakes].concat() })
}

/// The mistakes in the scenes of its instances are left in `loader`.
pub fn read_with(source: Source, loader: &mut Loader) -> Result<Scene, SceneError> {
    let mut scene = Scene { text: source.text.clone(), folder: source.folder.clone(), ..Scene::default() };
    let (mut documents, mut warnings) = gather(Document::new(source)?)?;
    let unchecked = read_objects(&mut scene, &mut documents);
    loader.count_text(documents.iter().map(|document| document.source().text.len()).sum());
    // Without an instance's members, every reference to one would be reported too.
    if !expand_instances(&mut scene, &mut documents, &unchecked, loader, &mut warnings) {
        return Err(error_of(documents));
    }
    check_objects(&mut scene, &mut documents, unchecked, loader.needs_models);
    loader.count_text(
        scene.scripts().filter(|script| script.file.is_some()).map(|script| scene.code_of(script).text.len()).sum(),
    );
    warnings.extend(documents.iter().flat_map(Document::warnings));
    let files = documents.iter().rev().filter_map(|document| document.source().path.clone());
    scene.origin = Origin::new(files.collect(), warnings);
    if let Some(main) = documents.last_mut() {
        main.read_into("world", &mut scene.world);
        main.read_into("view", &mut scene.view);
        main.check("view", |_, faults| Validator::new(&scene).check_view(faults));
        read_cues(&mut scene, main);
    }
    let error = error_of(documents);
    if error.mistakes.is_empty() { Ok(scene) } else { Err(error) }
}

fn error_of(documents: Vec<Document>) -> SceneError {
    SceneError { mistakes: documents.into_iter().flat_map(|document| document.into_error().mistakes).collect() }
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

/// Adds the instances' members, and returns whether that was done for all.
fn expand_instances(
    scene: &mut Scene,
    documents: &mut [Document],
    unchecked: &[Unchecked],
    loader: &mut Loader,
    warnings: &mut Vec<String>,
) -> bool {
    let folders: Vec<_> = documents.iter().map(|document| document.source().folder.clone()).collect();
    let mut report = |at: &Unchecked, Refusal { key, cause }| {
        let report = |faults: &mut Faults| faults.report_at(key, cause);
        documents[at.document].check(at.object.kind(), |_, faults| faults.under(at.index, report));
        false
    };
    if let Some((at, cause)) = unchecked.iter().find_map(|at| Some((at, scene.stray_name(at.object.name())?))) {
        return report(at, Refusal::at("name", cause));
    }
    for at in unchecked {
        let Object::Instance(instance) = &*at.object else { continue };
        if at.has_bad_key {
            return false;
        }
        let outcome =
            loader.load(folders[at.document].as_deref(), &instance.scene).map_err(|cause| Refusal::at("scene", cause));
        let outcome = outcome.and_then(|template| {
            let new: Vec<String> =
                template.warnings().iter().filter(|text| !warnings.contains(text)).cloned().collect();
            warnings.extend(new);
            scene.expand(instance.clone(), template)
        });
        if let Err(refusal) = outcome {
            return report(at, refusal);
        }
    }
    scene.objects.sort_by_kind();
    true
}

/// Checks an instance's members, which its overrides and its place may have made invalid.
fn check_members(scene: &Scene, instance: &Instance, faults: &mut Faults) {
    for (name, member) in scene.members_of(&instance.name).map(|name| (name, &scene.objects[name.as_str()])) {
        let mut own = Faults::default();
        Validator::new(scene).check_new(member, &mut own);
        if let Err(cause) = own.into_result() {
            return faults.report_at("set", format!("in `{name}`, {cause}"));
        }
    }
}

/// Applies the rules that span keys and objects, and loads the scripts' text and the models.
fn check_objects(scene: &mut Scene, documents: &mut [Document], unchecked: Vec<Unchecked>, needs_models: bool) {
    let mut script_lines = vec![None; documents.len()];
    let mut crowding = Crowding::count(&scene.objects)
        .err()
        .map(|(name, cause)| (scene.holder_of(name).map_or(name, |(holder, _)| &holder.name).to_owned(), cause));
    for Unchecked { object, document, index, has_bad_key } in unchecked {
        let remarks = scene.load_assets(&object, documents[document].source().folder.as_deref());
        let (failures, notes): (Vec<_>, Vec<_>) =
            remarks.into_iter().partition(|remark| remark.is_failure && needs_models);
        notes.into_iter().for_each(|note| documents[document].warn(object.kind(), index, "shapes", note.text));
        let mut check = |source: &Source, faults: &mut Faults| {
            let before = faults.found().len();
            if let Some((_, cause)) = crowding.take_if(|(name, _)| name == object.name()) {
                faults.report_at("name", cause);
            }
            for failure in &failures {
                faults.under("shapes", |faults| {
                    faults.under(failure.shape, |faults| faults.report_at("file", &failure.text))
                });
            }
            Validator::new(scene).check(&object, faults);
            if let Object::Instance(instance) = &*object {
                check_members(scene, instance, faults);
            }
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

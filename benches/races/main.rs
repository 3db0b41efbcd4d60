//! Races Cullis against what an engine programmer would write instead, and against itself with a
//! mechanism turned off. `cargo bench --bench races [-- REGEX]` ends with a table of the ratios.

mod cascades;
mod cliffs;
#[path = "../common/mod.rs"]
mod common;
mod grid;
mod harness;
mod occlusion;
mod ours;
mod pool;
mod recording;
mod rendering;
mod rewinding;
mod sweep;

use cullis::Sphere;

use crate::common::scenes::{Camera, Path, Scene, Traffic, ring_of_walls};
use crate::grid::Grid;
use crate::harness::{Contender, Races, Rules, Side, side, timed};
use crate::ours::Cullis;
use crate::pool::SpinningPool;
use crate::sweep::Sweep;

const SWEEP: Rules = Rules::against("flat sweep");
const GRID: Rules = Rules::against("packed grid");
const NO_PROOFS: Rules = Rules::against("no proofs");

type MakeScene = fn() -> Scene;

/// Each call returns how many objects it found.
trait Culler: Contender + 'static {
    fn follow(&mut self, traffic: &Traffic);
    fn cull(&mut self, camera: &Camera) -> usize;
    /// Culls, reports entries and exits, and picks the most urgent updates.
    fn frame(&mut self, camera: &Camera) -> usize;
    /// As `frame`, and moves each object that gets an update.
    fn frame_and_move(&mut self, camera: &Camera, scene: &Scene) -> usize;
}

trait Finder: Contender + 'static {
    fn around(&mut self, sphere: Sphere) -> usize;
    fn move_and_pair(&mut self, traffic: &Traffic) -> usize;
}

fn main() {
    let mut races = Races::from_arguments();
    for group in [
        culls,
        cascades::all,
        cold_culls,
        frames,
        motion,
        cliffs::all,
        rendering::all,
        queries,
        crowds,
        proofs,
        walls,
        occlusion::all,
        rewinding::all,
        recording::all,
        ageing,
        workers,
    ] {
        group(&mut races);
    }
    races.print_table();
}

fn filming<C: Culler>(culler: C, path: Path, unit: f32, work: fn(&mut C, &Camera) -> usize) -> Side {
    side(culler, move |culler, frame| {
        let camera = Camera::on(path, frame, unit);
        timed(|| work(culler, &camera))
    })
}

fn culling(culler: impl Culler, path: Path, scene: &Scene) -> Side {
    filming(culler, path, scene.unit, Culler::cull)
}

fn framing(culler: impl Culler, scene: &Scene) -> Side {
    filming(culler, Path::Walk, scene.unit, Culler::frame)
}

fn culls(races: &mut Races) {
    let rows: [(&str, MakeScene, Path); 18] = [
        ("cull/mouse", Scene::cube, Path::Mouse),
        ("cull/mouse-open-1M", Scene::open_million, Path::Mouse),
        ("cull/mouse-dense-1M", Scene::dense_million, Path::Mouse),
        ("cull/mouse-pixels", || Scene::cube().in_unit(37.0), Path::Mouse),
        ("cull/mouse-towns", || Scene::cube().in_towns(), Path::Mouse),
        ("cull/mouse-giants", || Scene::cube().with_giants(), Path::Mouse),
        ("cull/cube", Scene::cube, Path::Walk),
        ("cull/field", Scene::field, Path::Walk),
        ("cull/open-1M", Scene::open_million, Path::Walk),
        ("cull/dense-1M", Scene::dense_million, Path::Walk),
        ("cull/small", Scene::small, Path::Walk),
        ("cull/parked", Scene::cube, Path::Parked),
        ("cull/cuts", Scene::cube, Path::Cuts),
        ("cull/metres", || Scene::cube().in_unit(0.28), Path::Walk),
        ("cull/pixels", || Scene::cube().in_unit(37.0), Path::Walk),
        ("cull/towns", || Scene::cube().in_towns(), Path::Walk),
        ("cull/stray", || Scene::cube().with_a_stray(), Path::Walk),
        ("cull/giants", || Scene::cube().with_giants(), Path::Walk),
    ];
    for (name, scene, path) in rows {
        races.race(name, SWEEP, || {
            let scene = scene();
            [culling(Sweep::new(&scene), path, &scene), culling(Cullis::new(&scene), path, &scene)]
        });
    }
    // The sweep tests only their bounding spheres.
    races.race("cull/boxes", SWEEP.with_other_answers(), || {
        let scene = Scene::cube().as_boxes();
        [culling(Sweep::new(&scene), Path::Walk, &scene), culling(Cullis::new(&scene), Path::Walk, &scene)]
    });
}

/// Before each frame the game's other work has emptied the first two levels of cache.
fn cold_culls(races: &mut Races) {
    fn culling_cold(culler: impl Culler, path: Path) -> Side {
        let mut other_data = vec![0u8; 8 << 20];
        side(culler, move |culler, frame| {
            std::hint::black_box(&mut other_data).iter_mut().step_by(64).for_each(|byte| *byte ^= 1);
            let camera = Camera::on(path, frame, 1.0);
            timed(|| culler.cull(&camera))
        })
    }
    for (name, path) in [("cull/cold-mouse", Path::Mouse), ("cull/cold-walk", Path::Walk)] {
        races.race(name, SWEEP, || {
            let scene = Scene::cube();
            [culling_cold(Sweep::new(&scene), path), culling_cold(Cullis::new(&scene), path)]
        });
    }
}

fn frames(races: &mut Races) {
    fn bobbing(culler: impl Culler, scene: Scene) -> Side {
        side(culler, move |culler, frame| {
            let camera = Camera::on(Path::Walk, frame, 1.0);
            timed(|| culler.frame_and_move(&camera, &scene))
        })
    }
    races.race("frame/mouse", SWEEP, || {
        let scene = Scene::cube();
        let ours = Cullis::new(&scene).with_events();
        [
            filming(Sweep::new(&scene), Path::Mouse, 1.0, Culler::frame),
            filming(ours, Path::Mouse, 1.0, Culler::frame),
        ]
    });
    races.race("frame/moving", SWEEP, || {
        let scene = Scene::cube();
        [bobbing(Sweep::new(&scene), scene.clone()), bobbing(Cullis::new(&scene).with_events(), scene)]
    });
    let rows: [(&str, MakeScene); 4] = [
        ("frame/cube", Scene::cube),
        ("frame/open-1M", Scene::open_million),
        ("frame/dense-1M", Scene::dense_million),
        ("frame/small", Scene::small),
    ];
    for (name, scene) in rows {
        races.race(name, SWEEP, || {
            let scene = scene();
            [framing(Sweep::new(&scene), &scene), framing(Cullis::new(&scene).with_events(), &scene)]
        });
    }
}

fn motion(races: &mut Races) {
    fn moving(culler: impl Culler, scene: &Scene, nth: usize) -> Side {
        let mut traffic = Traffic::new(scene, nth, 9.0);
        side(culler, move |culler, frame| {
            traffic.advance();
            let camera = Camera::on(Path::Walk, frame, 1.0);
            timed(|| {
                culler.follow(&traffic);
                culler.cull(&camera)
            })
        })
    }
    // Before each frame, one id in a hundred changes places in the batch.
    races.race("moving/shuffled", SWEEP, || {
        let scene = Scene::cube();
        let (mut traffic, ours) = (Traffic::new(&scene, 10, 9.0), Cullis::new(&scene));
        let (ids, mut rng) =
            (ours.ids.iter().copied().step_by(10).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
        let mut order: Vec<_> = (0..ids.len()).collect();
        let shuffling = side(ours, move |ours, frame| {
            traffic.advance();
            (0..ids.len() / 200).for_each(|_| order.swap(rng.usize(..ids.len()), rng.usize(..ids.len())));
            let (batch, centers): (Vec<_>, Vec<_>) =
                order.iter().map(|&i| (ids[i], traffic.centers[i])).unzip();
            let camera = Camera::on(Path::Walk, frame, 1.0);
            timed(|| {
                ours.world.move_objects(&batch, &centers).unwrap();
                ours.cull(&camera)
            })
        });
        [moving(Sweep::new(&scene), &scene, 10), shuffling]
    });
    for (name, nth) in [("moving/tenth", 10), ("moving/all", 1)] {
        races.race(name, SWEEP, || {
            let scene = Scene::cube();
            [moving(Sweep::new(&scene), &scene, nth), moving(Cullis::new(&scene), &scene, nth)]
        });
    }
}

fn queries(races: &mut Races) {
    /// A thousand queries a frame, each around some object.
    fn asking(finder: impl Finder, scene: &Scene, radius: f32) -> Side {
        let spheres: Vec<_> = scene.spheres().map(|sphere| Sphere { radius, ..sphere }).collect();
        side(finder, move |finder, frame| {
            let asked = &spheres[frame * 1000 % spheres.len()..][..1000];
            timed(|| asked.iter().map(|&sphere| finder.around(sphere)).sum())
        })
    }
    let rows: [(&str, MakeScene, f32); 5] = [
        ("query/cube", Scene::cube, 30.0),
        ("query/crowd", || Scene::slab(20_000, 700.0, 0.0), 10.0),
        ("query/tiny-radius", Scene::cube, 0.01),
        ("query/huge-radius", Scene::cube, 400.0),
        ("query/pile", || Scene::cube().with_a_pile(), 30.0),
    ];
    for (name, scene, radius) in rows {
        races.race(name, Rules { frames_a_turn: 10, ..GRID }, || {
            let scene = scene();
            [asking(Grid::new(&scene, radius), &scene, radius), asking(Cullis::new(&scene), &scene, radius)]
        });
    }
}

fn crowds(races: &mut Races) {
    fn jostling(finder: impl Finder, scene: &Scene) -> Side {
        let mut traffic = Traffic::new(scene, 1, 40.0);
        side(finder, move |finder, _| {
            traffic.advance();
            timed(|| finder.move_and_pair(&traffic))
        })
    }
    for (name, count) in [("pairs/2048", 2048), ("pairs/20000", 20_000)] {
        races.race(name, GRID, || {
            let scene = Scene::crowd(count);
            [jostling(Grid::new(&scene, 0.0), &scene), jostling(Cullis::new(&scene), &scene)]
        });
    }
    races.race("pairs/tenfold", Rules::against("a tenth").with_other_answers(), || {
        [2048, 20_480].map(Scene::crowd).map(|scene| jostling(Cullis::new(&scene), &scene))
    });
}

fn proofs(races: &mut Races) {
    let rows: [(&str, MakeScene, Path); 4] = [
        ("proofs/walk", Scene::cube, Path::Walk),
        ("proofs/walk-dense-1M", Scene::dense_million, Path::Walk),
        ("proofs/cuts", Scene::cube, Path::Cuts),
        ("proofs/cuts-dense-1M", Scene::dense_million, Path::Cuts),
    ];
    for (name, scene, path) in rows {
        races.race(name, NO_PROOFS, || {
            let scene = scene();
            [Cullis::new(&scene).without_proofs(), Cullis::new(&scene)]
                .map(|ours| culling(ours, path, &scene))
        });
    }
}

fn walls(races: &mut Races) {
    // About eight of these are in view at once.
    races.race("walls/eight", NO_PROOFS, || {
        let scene = Scene::cube();
        [Cullis::new(&scene).without_proofs(), Cullis::new(&scene)]
            .map(|ours| culling(ours.with_walls(ring_of_walls(26, 0.8)), Path::Walk, &scene))
    });
    races.race("walls/frame", Rules::against("no occluders").with_other_answers(), || {
        let scene = Scene::cube();
        [0, 8].map(|count| {
            let ours = Cullis::new(&scene).with_events().with_walls(ring_of_walls(count, 0.82));
            filming(ours, Path::Walk, 1.0, |ours, camera| {
                ours.frame(camera);
                ours.world.visible(cullis::MAIN_VIEW).unwrap().len()
            })
        })
    });
}

fn ageing(races: &mut Races) {
    /// The edits are not timed.
    fn churning(ours: Cullis, scene: &Scene, first_frame: usize, moves: usize, replacements: usize) -> Side {
        let half = scene.half;
        side(ours, move |ours, frame| {
            ours.churn(first_frame + frame, half, moves, replacements);
            let camera = Camera::on(Path::Walk, first_frame + frame, 1.0);
            timed(|| ours.cull(&camera))
        })
    }
    races.race("churn/after-100000-steps", Rules::against("a fresh world"), || {
        const STEPS: usize = 100_000;
        let scene = Scene::slab(20_000, 1400.0, 200.0);
        let mut aged = Cullis::new(&scene).with_events();
        for frame in 0..STEPS {
            aged.churn(frame, scene.half, 20, 10);
            aged.cull(&Camera::on(Path::Walk, frame, 1.0));
        }
        [Cullis::new(&aged.scene(&scene)).with_events(), aged]
            .map(|ours| churning(ours, &scene, STEPS, 20, 10))
    });
    races.race("churn/open-1M", Rules { frames_a_turn: 400, ..SWEEP.with_other_answers() }, || {
        let scene = Scene::open_million();
        let ours = Cullis::new(&scene).with_events();
        [culling(Sweep::new(&scene), Path::Walk, &scene), churning(ours, &scene, 0, 0, 100)]
    });
    for (name, is_batch) in [("build/batch-1M", true), ("build/singly-1M", false)] {
        races.race(name, Rules { frames_a_turn: 1, ..Rules::against("one sweep") }, || {
            let scene = Scene::open_million();
            let (empty, sweep) = (Scene { shapes: Vec::new(), ..scene }, Sweep::new(&scene));
            let sweeping = side(sweep, |sweep, frame| {
                let camera = Camera::on(Path::Walk, frame, 1.0);
                // Warm, as it is in the other rows.
                sweep.cull(&camera);
                timed(|| sweep.cull(&camera))
            });
            let spheres: Vec<_> = scene.spheres().collect();
            let building = side(Cullis::new(&empty), move |ours, frame| {
                *ours = Cullis::new(&empty);
                timed(|| {
                    if is_batch {
                        ours.add_all(&spheres)
                    } else {
                        *ours = Cullis::new(&scene)
                    }
                    ours.cull(&Camera::on(Path::Walk, frame, 1.0))
                })
            });
            [sweeping, building]
        });
    }
}

fn workers(races: &mut Races) {
    const ONE_WORKER: Rules = Rules::against("one worker");
    let staffed = |scene: &Scene| {
        [1, 2].map(|workers| {
            let mut ours = Cullis::new(scene);
            ours.world.set_job_system(SpinningPool::start(), workers).unwrap();
            ours
        })
    };
    races.race("workers/cull-dense-1M", ONE_WORKER, || {
        let scene = Scene::dense_million();
        staffed(&scene).map(|ours| culling(ours, Path::Walk, &scene))
    });
    let rows: [(&str, MakeScene); 2] =
        [("workers/frame-dense-1M", Scene::dense_million), ("workers/frame-small", Scene::small)];
    for (name, scene) in rows {
        races.race(name, ONE_WORKER, || {
            let scene = scene();
            staffed(&scene).map(|ours| framing(ours.with_events(), &scene))
        });
    }
}

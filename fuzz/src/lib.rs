//! Plays a script of calls, valid and not, through the C ABI, and panics at any wrong answer.
//!
//! A script is a row of eight-byte commands: what to do, how often an argument is odd, and a seed for
//! the arguments. Any bytes are a script, and commands keep their meaning when others are cut out.

#[expect(dead_code, reason = "the test suite uses the rest")]
#[path = "../../tests/support"]
mod support {
    pub mod camera;
    pub mod dice;
    pub mod history;
    pub mod oracle;
    pub mod placed;
    pub mod rays {
        pub mod blocker;
        pub mod ground;
        pub mod viewer;
    }
    pub mod recordings;
    pub mod solid;
}

mod draw;
mod host;
mod layers;
mod objects;
mod queries;
mod queues;
mod reader;
mod recording;
mod rendering;
mod rewinding;
mod scenery;
mod session;
mod step;
mod surfaces;
mod views;
mod world;

pub use reader::read_damaged;
use session::Session;
pub use session::Tally;

/// The bytes of one command.
pub const COMMAND_SIZE: usize = 8;

/// A script ends once it has touched about this many objects, so that a slow one is a hang.
const MAX_WORK: usize = 150_000;

type Command = (&'static str, fn(&mut Session));

macro_rules! commands {
    ($($name:ident),* $(,)?) => { &[$((stringify!($name), Session::$name)),*] };
}

/// Those that come twice are played twice as often.
#[rustfmt::skip]
const COMMANDS: &[Command] = commands![
    step, step, step, step, drift, drift, change_site, set_config, set_clock, set_job_system, shift_origin, read_stats,
    add_object, add_objects, add_objects, edit_object, edit_objects, remove_objects, set_options, clear_objects,
    set_transforms, read_object, list_objects,
    add_view, remove_view, set_view_config, set_camera, set_camera, set_focus, set_clip_planes, explain, draw_lines,
    set_layer_config, set_bands, pull, pull, pull_most_urgent, pull_most_urgent, return_updates, return_updates,
    report_cost, read_elapsed, restart_objects,
    set_size_bands, set_receiver, draw_list, draw_list,
    add_occluders, edit_occluder, add_zones, edit_zone, set_zone_sees,
    add_mesh, add_heightfield, edit_surface, read_depth_buffer,
    query_sphere, query_box, query_planes, query_nearest, query_ray, query_pairs, query_overlaps, query_circle,
    query_segment, query_overlaps,
    read_past_shapes, query_sphere_at, query_ray_at,
    start_recording, start_recording, stop_recording, take_recording,
];

/// Plays a script. With `CULLIS_FUZZ_TRACE` set, it prints each command and each refusal.
pub fn play(script: &[u8]) -> Tally {
    let Some((first, commands)) = script.as_chunks::<COMMAND_SIZE>().0.split_first() else {
        return Tally::default();
    };
    let mut session = Session::new(draw::Draw::new(first));
    for command in commands {
        if session.work > MAX_WORK {
            break;
        }
        let (name, run) = COMMANDS[usize::from(command[0]) % COMMANDS.len()];
        session.trace(format_args!("{name}"));
        session.draw.begin(command);
        run(&mut session);
    }
    session.finish()
}

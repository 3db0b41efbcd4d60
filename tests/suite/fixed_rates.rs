//! Capped and hidden rates are the rates that objects get, at any frame rate and with uneven steps.

use cullis::*;

use crate::support::dice::Dice;
use crate::support::service::Service;
use crate::support::*;

/// A crowd that has this rate, by a cap or by being out of view.
fn at_rate(hertz: f64, is_hidden: bool, count: usize) -> (World, Vec<Id>) {
    let rate = hertz as f32;
    let mut world = world_with(match is_hidden {
        true => with!(unbudgeted_layer(), hidden_rate = rate),
        false => with!(unbudgeted_layer(), flags = LAYER_CAP_RATE, best_rate = rate, worst_rate = rate),
    });
    world.look([0.0; 3], if is_hidden { 3.1 } else { 0.0 });
    let ids = add_crowd(&mut world, count);
    (world, ids)
}

fn jittered(frame_rate: f64, jitter: f64, seed: u64) -> impl FnMut() -> f64 {
    let mut dice = Dice::new(seed);
    move || (1.0 + dice.between(-jitter, jitter)) / frame_rate
}

/// The fewest and the most updates that any of the objects gets, and the time that this took.
fn count_updates(world: &mut World, ids: &[Id], seconds: f64, mut dt: impl FnMut() -> f64) -> [f64; 3] {
    let (mut counts, mut time) = (vec![0; ids.len() + 1], 0.0);
    while time < seconds {
        let dt = dt();
        world.frame(dt).iter().for_each(|update| counts[update.id.index()] += 1);
        time += dt;
    }
    let counts = ids.iter().map(|id| counts[id.index()]);
    [counts.clone().min().unwrap().into(), counts.max().unwrap().into(), time]
}

#[test]
fn every_object_gets_its_rate_within_two_percent() {
    let (mut dice, mut faults) = (Dice::new(from_environment("CULLIS_TEST_SEED", 1).into()), Vec::new());
    for case in 0..300 * from_environment("CULLIS_TEST_EFFORT", 1) {
        let frame_rate = dice.pick(&[24.0, 30.0, 50.0, 59.94, 60.0, 75.0, 90.0, 120.0, 144.0, 240.0]);
        let (jitter, is_hidden) = (dice.pick(&[0.0, 0.0, 0.02, 0.1, 0.3, 0.5]), dice.chance(0.5));
        // Nearer the frame rate, 30 seconds of such steps could not tell the two apart.
        let share = dice.between(0.03, 0.975 - 0.2 * jitter);
        let hertz = frame_rate * dice.pick(&[share, share, share, 0.75, 0.5, 0.25]);
        let count = if case % 60 == 0 { 2500 } else { dice.pick(&[1, 2, 3, 7, 20, 120]) };
        let (mut world, ids) = at_rate(hertz, is_hidden, count);
        let dts = jittered(frame_rate, jitter, dice.bits());
        let [least, most, time] = count_updates(&mut world, &ids, f64::max(30.0, 150.0 / hertz), dts);
        let [least, most] = [least, most].map(|count| count / time / hertz);
        if least < 0.98 || most > 1.02 {
            faults.push(format!(
                "{least:.3} to {most:.3} of {hertz} Hz at {frame_rate}: {count} {jitter} {is_hidden}"
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn rates_hold_where_frames_are_dropped_or_come_in_pairs() {
    let mut faults = Vec::new();
    let patterns: [&[f64]; 6] = [
        &[1.0, 1.0, 2.0, 1.0, 2.0, 1.0, 1.0],
        &[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 3.0],
        &[1.0, 1.0, 1.0, 2.0],
        &[0.5, 1.5],
        &[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.8, 0.2],
        &[1.0, 0.0, 1.0],
    ];
    for (pattern, hertz) in
        patterns.into_iter().flat_map(|all| [7.0, 20.0, 30.0, 40.0].map(|hertz| (all, hertz)))
    {
        // A step of two periods is a hitch, and what is lost in one is not made up for.
        let has_hitches = pattern.iter().any(|steps| steps * hertz >= 120.0);
        for (is_hidden, count) in [(false, 1), (false, 50), (true, 50)] {
            let ((mut world, ids), mut dts) = (at_rate(hertz, is_hidden, count), pattern.iter().cycle());
            let [least, most, time] = count_updates(&mut world, &ids, 30.0, || dts.next().unwrap() * FRAME);
            let [least, most] = [least, most].map(|count| count / time / hertz);
            if least < (if has_hitches { 0.9 } else { 0.98 }) || most > 1.02 {
                faults.push(format!("{least} to {most} of {hertz} Hz for {count}: {pattern:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_rate_within_two_percent_of_the_frame_rate_is_every_frame() {
    let (mut dice, mut faults) = (Dice::new(from_environment("CULLIS_TEST_SEED", 1).into()), Vec::new());
    let cases = 200 * from_environment("CULLIS_TEST_EFFORT", 1) as usize;
    for _ in 0..cases {
        let (frame_rate, share) =
            (dice.pick(&[30.0, 60.0, 144.0]), dice.pick(&[0.981, 0.99, 1.0, 1.02, 1.5]));
        let (jitter, is_hidden) = (dice.pick(&[0.0, 0.01, 0.1, 0.3, 0.5]), dice.chance(0.5));
        let (mut world, _) = at_rate(frame_rate * share, is_hidden, 5);
        let mut dt = jittered(frame_rate, jitter, dice.bits());
        // Spreading can put off a first update.
        world.frame(1.0 / frame_rate);
        let short: Vec<_> = (0..1000).filter(|_| world.frame(dt()).len() < 5).collect();
        if !short.is_empty() {
            let fault = format!("frames {short:?} at {share} of {frame_rate} with jitter {jitter}");
            // Just inside the 2%, chance now and then gives a run of steps that is truly outside it.
            assert!(share < 1.0 && jitter >= 0.1 && short.len() <= 20, "{fault}");
            faults.push(fault);
        }
    }
    assert!(faults.len() <= cases / 40, "{}", faults.join("\n"));
}

#[test]
fn a_hitch_is_not_followed_by_a_burst() {
    for (hertz, is_hidden, count) in
        [(45.0, false, 1), (30.0, true, 40), (20.0, false, 40), (10.0, false, 1), (4.0, true, 1)]
    {
        for (before, hitches, length) in
            [(2.0, 1, 0.5), (2.0, 1, 0.1), (2.0, 2, 0.5), (2.0, 4, 0.3), (0.0, 1, 2.0)]
        {
            for jitter in [0.0, 0.05] {
                let ((mut world, ids), mut dt) =
                    (at_rate(hertz, is_hidden, count), jittered(60.0, jitter, 1));
                count_updates(&mut world, &ids, before, &mut dt);
                (0..hitches).for_each(|_| drop(world.frame(length)));
                let (mut counts, mut time) = (vec![0.0; count + 1], 0.0);
                for _ in 0..60 {
                    let dt = dt();
                    time += dt;
                    for update in world.frame(dt) {
                        let context =
                            format!("{hertz} Hz, {time} s after {hitches} of {length} s, jitter {jitter}");
                        // It may go half a step early, and carry one step.
                        let lead = 1.5 * (1.0 + jitter) * FRAME + 1e-6;
                        assert!(update.dt + lead >= 1.0 / hertz, "a dt of {} at {context}", update.dt);
                        counts[update.id.index()] += 1.0;
                        assert!(counts[update.id.index()] <= (time + lead) * hertz + 1.0, "{context}");
                    }
                }
            }
        }
    }
}

#[test]
fn rates_follow_a_change_of_frame_rate() {
    for jitter in [0.0, 0.1, 0.4] {
        let (mut world, ids) = at_rate(45.0, false, 10);
        for (seed, frame_rate) in (1..).zip([30.0, 60.0, 45.0, 144.0, 20.0, 90.0]) {
            let mut dt = jittered(frame_rate, jitter, seed);
            count_updates(&mut world, &ids, 1.0, &mut dt);
            let [least, most, time] = count_updates(&mut world, &ids, 20.0, &mut dt);
            let [least, most] = [least, most].map(|count| count / time / f64::min(45.0, frame_rate));
            assert!(least >= 0.97 && most <= 1.03, "{least} to {most} at {frame_rate} with jitter {jitter}");
        }
    }
}

#[test]
fn returning_never_beats_a_cap() {
    type Leave = fn(&mut World, Id, bool);
    let ways: [Leave; 4] = [
        |world, _, away| world.look([0.0; 3], if away { 3.1 } else { 0.0 }),
        |world, id, away| {
            let options = with!(ObjectOptions::default(), flags = OBJECT_DISABLED * u32::from(away));
            world.set_object_options(id, &options).unwrap();
        },
        |world, id, away| world.set_object_options(id, &workload::in_layer(away.into())).unwrap(),
        |world, id, away| {
            (0..u32::from(away)).for_each(|_| world.restart_object(id, RestartFlags::SIGHT).unwrap())
        },
    ];
    for (way, leave) in ways.into_iter().enumerate() {
        for (hertz, hidden_rate, rhythm) in
            [(5.0, 0.0, 2), (5.0, 2.0, 3), (13.0, 60.0, 2), (20.0, 0.0, 5), (7.0, 0.0, 11)]
        {
            let (mut world, ids) = at_rate(hertz, false, 30);
            world
                .set_layer_config(0, &with!(world.layer_config(0).unwrap(), hidden_rate = hidden_rate))
                .unwrap();
            let flicker = |world: &mut World, step: usize| {
                ids.iter().for_each(|&id| leave(world, id, step % rhythm == 1))
            };
            let service = Service::record(&mut world, 600, FRAME, flicker);
            for &id in &ids {
                let (count, shortest) =
                    (service.frames(id).len() as f64, service.gaps(id).min().unwrap() as f64);
                let context = format!("{count} updates, from {shortest} apart, at {hertz} Hz in way {way}");
                assert!((4.0 * hertz..=10.0 * hertz + 1.0).contains(&count), "{context}");
                assert!(shortest + 1.5 >= 60.0 / hertz, "{context}");
            }
        }
    }
}

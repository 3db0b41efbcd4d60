//! How stale the picture is that a scheduler leaves.

/// An object that comes into view is at least this stale: the period of the default `worst_rate`, in frames.
const LAG_ON_ENTRY: u32 = 4;

/// An object in view.
#[derive(Clone, Copy)]
pub struct Sighting {
    /// Its id's dense index.
    pub object: usize,
    /// Its radius over half the screen's height.
    pub size: f32,
    pub has_entered: bool,
}

pub struct Picture {
    /// By object: the frames that it has been in view since its last update.
    lags: Vec<u32>,
    weighted_lag: f64,
    area: f64,
    pub longest_wait: u32,
}

impl Picture {
    pub fn new(objects: usize) -> Self {
        Self { lags: vec![0; objects], weighted_lag: 0.0, area: 0.0, longest_wait: 0 }
    }

    pub fn lag_of(&self, sighting: &Sighting) -> u32 {
        self.lags[sighting.object]
    }

    pub fn age(&mut self, seen: &[Sighting]) {
        for sighting in seen {
            let lag = &mut self.lags[sighting.object];
            *lag = (*lag + 1).max(if sighting.has_entered { LAG_ON_ENTRY } else { 0 });
        }
    }

    pub fn update(&mut self, object: usize) {
        self.lags[object] = 0;
    }

    /// Counts a frame as it is drawn, after its updates.
    pub fn measure(&mut self, seen: &[Sighting]) {
        for sighting in seen {
            let (lag, area) = (self.lag_of(sighting), f64::from(sighting.size).powi(2));
            self.weighted_lag += area * f64::from(lag);
            self.area += area;
            self.longest_wait = self.longest_wait.max(lag);
        }
    }

    pub fn mean_lag(&self) -> f64 {
        self.weighted_lag / self.area
    }
}

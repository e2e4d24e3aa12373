//! Plays the synthesiser on the system's usual output.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample};

use crate::app::sandbox::Sandbox;
use crate::sound::Synth;

/// The wait before an output that was lost is looked for again.
const RETRY: Duration = Duration::from_secs(3);

/// It opens the output when there is first something to play.
#[derive(Default)]
pub struct Speaker {
    output: Option<Output>,
    has_tried: bool,
    lost_at: Option<Instant>,
}

struct Output {
    synth: Arc<Mutex<Synth>>,
    is_lost: Arc<AtomicBool>,
    /// It plays for as long as it is kept.
    _stream: cpal::Stream,
}

impl Speaker {
    pub fn play(&mut self, sandbox: &mut Sandbox) {
        if self.output.take_if(|output| output.is_lost.load(Ordering::Relaxed)).is_some() {
            self.lost_at = Some(Instant::now());
        }
        let is_due = !self.has_tried || self.lost_at.is_some_and(|time| time.elapsed() > RETRY);
        if is_due && !sandbox.view().preferences.is_muted {
            (self.output, self.has_tried) = (Output::open(), true);
            self.lost_at = self.lost_at.filter(|_| self.output.is_none()).map(|_| Instant::now());
        }
        let mut synth = self.output.as_ref().map(|output| output.synth.lock().unwrap_or_else(PoisonError::into_inner));
        sandbox.play_sound(synth.as_deref_mut());
    }
}

impl Output {
    fn open() -> Option<Self> {
        // Without a card or a sound server, ALSA would only fill the terminal with its complaints.
        let has_system = !cfg!(target_os = "linux")
            || std::path::Path::new("/dev/snd").exists()
            || std::env::var_os("PULSE_SERVER").is_some()
            || std::env::var_os("ALSA_CONFIG_PATH").is_some();
        let device = has_system.then(|| cpal::default_host().default_output_device())??;
        let config = device.default_output_config().ok()?;
        match config.sample_format() {
            SampleFormat::I16 => Self::start::<i16>(&device, config.into()),
            SampleFormat::I32 => Self::start::<i32>(&device, config.into()),
            SampleFormat::U16 => Self::start::<u16>(&device, config.into()),
            _ => Self::start::<f32>(&device, config.into()),
        }
    }

    fn start<T: SizedSample + FromSample<f32>>(device: &cpal::Device, config: cpal::StreamConfig) -> Option<Self> {
        let (synth, is_lost) = (Arc::new(Mutex::new(Synth::new(config.sample_rate))), Arc::new(AtomicBool::new(false)));
        let (source, alarm, channels) = (synth.clone(), is_lost.clone(), usize::from(config.channels.max(1)));
        let fill = move |samples: &mut [T], _: &_| {
            let mut synth = source.lock().unwrap_or_else(PoisonError::into_inner);
            for frame in samples.chunks_mut(channels) {
                let sides = synth.next_frame().into_iter().chain(std::iter::repeat(0.0));
                frame.iter_mut().zip(sides).for_each(|(sample, side)| *sample = T::from_sample(side));
            }
        };
        let complain = move |error: cpal::Error| {
            let is_passing =
                matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied);
            alarm.fetch_or(!is_passing, Ordering::Relaxed);
        };
        let stream = device.build_output_stream(config, fill, complain, None).ok()?;
        stream.play().ok()?;
        Some(Self { synth, is_lost, _stream: stream })
    }
}

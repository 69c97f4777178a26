//! The compiled executor: one function of machine code that loops over a frame's rows.

mod abi;
mod effort;
mod primitives;
mod recurring;
mod translate;

use std::sync::Mutex;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use self::abi::{Arguments, Calls, Entry};
use crate::compiler::ir::{Kernel, Native, Source, Step};
use crate::runtime::Frame;

pub struct Compiled {
    entry: Entry,
    needs: Needs,
    /// The code calls these by their index.
    natives: Vec<Native>,
    /// Owns the code. The lock is never contended; it only lets threads share `entry`.
    module: Mutex<Option<JITModule>>,
}

/// How far the code reaches into a frame. It checks no bounds, so [`Compiled::run`] checks these first.
#[derive(Default)]
struct Needs {
    inputs: Vec<usize>,
    draws: usize,
    stride: usize,
    state_size: usize,
    events: usize,
}

impl Needs {
    fn of(kernel: &Kernel, stride: usize) -> Self {
        let mut needs = Needs { stride, state_size: kernel.blank_state.len(), ..Needs::default() };
        kernel.walk(|step| match step {
            Step::Let { source: Source::Input(input), .. } => needs.inputs.push(*input as usize),
            Step::Let { source: Source::Draw(site), .. } => needs.draws = needs.draws.max(*site as usize + 1),
            Step::Emit { .. } => needs.events += 1,
            _ => {}
        });
        needs
    }

    fn are_met_by(&self, frame: &Frame<'_>) -> bool {
        let end = frame.rows.end;
        let has_state = || {
            let slots = frame.state.len() / self.state_size;
            frame.slots[frame.rows.clone()].iter().max().is_none_or(|&last| (last as usize) < slots)
        };
        self.inputs.iter().all(|&input| frame.inputs[input].len() >= end)
            && frame.stride == self.stride
            && frame.rows.len() <= self.stride
            && frame.draws.len() >= self.draws * self.stride
            && frame.positions.len() >= end
            && frame.times.len() >= end
            && (self.state_size == 0 || has_state())
    }
}

impl Compiled {
    /// Fails, with the reason, where code cannot be generated quickly or executable memory is refused.
    pub fn new(kernel: &Kernel, stride: usize) -> Result<Self, String> {
        effort::check(kernel)?;
        let mut module = host_module()?;
        match define(&mut module, kernel, stride) {
            Ok((entry, natives)) => {
                Ok(Self { entry, needs: Needs::of(kernel, stride), natives, module: Mutex::new(Some(module)) })
            }
            Err(reason) => {
                // SAFETY: no pointer to the module's code has been handed out.
                unsafe { module.free_memory() };
                Err(reason)
            }
        }
    }

    pub fn run(&self, frame: &mut Frame<'_>) {
        if frame.rows.is_empty() {
            return;
        }
        assert!(self.needs.are_met_by(frame), "the frame does not fit the compiled code");
        frame.events.reserve(self.needs.events * frame.rows.len());
        let inputs: Vec<_> = frame.inputs.iter().map(|input| input.as_ptr()).collect();
        let mut calls = Calls { natives: &self.natives, runtime: &mut frame.runtime, panic: None };
        let arguments = Arguments {
            start: frame.rows.start,
            end: frame.rows.end,
            inputs: inputs.as_ptr(),
            // The code indexes draws by the row, like every other array.
            draws: frame.draws.as_ptr().wrapping_sub(frame.rows.start),
            positions: frame.positions.as_ptr(),
            slots: frame.slots.as_ptr(),
            last_slot: (frame.state.len() / self.needs.state_size.max(1)).saturating_sub(1),
            state: frame.state.as_mut_ptr(),
            times: frame.times.as_mut_ptr(),
            events: frame.events.spare_capacity_mut().as_mut_ptr().cast(),
            calls: (&raw mut calls).cast(),
        };
        // SAFETY: the checks above cover every array that the code indexes, it clamps the slots that it computes,
        // and it has no loop within a row, so it writes at most the events that were reserved. It returns their count.
        unsafe {
            let written = (self.entry)(&arguments);
            frame.events.set_len(frame.events.len() + written);
        }
        if let Some(panic) = calls.panic {
            std::panic::resume_unwind(panic);
        }
    }
}

impl Drop for Compiled {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: `entry` is the only pointer to the code, and it goes with `self`.
            unsafe { module.free_memory() };
        }
    }
}

/// The function as cranelift is given it, before it is optimised.
pub fn clif(kernel: &Kernel, stride: usize) -> Result<String, String> {
    let module = host_module()?;
    let mut function = module.make_context().func;
    translate::function(&mut function, module.target_config(), kernel, stride);
    Ok(function.display().to_string())
}

fn host_module() -> Result<JITModule, String> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    // Helpers may lie more than 2 GiB from the code, so calls use absolute addresses.
    for (name, value) in [
        ("opt_level", "speed"),
        ("use_colocated_libcalls", "false"),
        ("is_pic", "false"),
        ("enable_verifier", verify),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|fault| fault.to_string())?;
    }
    let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|fault| fault.to_string())?;
    if isa.pointer_bits() != 64 || cfg!(target_endian = "big") {
        return Err("the compiler needs a 64-bit, little-endian processor".to_owned());
    }
    Ok(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names())))
}

fn define(module: &mut JITModule, kernel: &Kernel, stride: usize) -> Result<(Entry, Vec<Native>), String> {
    let mut context = module.make_context();
    let natives = translate::function(&mut context.func, module.target_config(), kernel, stride);
    let id = module.declare_anonymous_function(&context.func.signature).map_err(|fault| fault.to_string())?;
    module.define_function(id, &mut context).map_err(|fault| format!("{fault:?}"))?;
    module.finalize_definitions().map_err(|fault| fault.to_string())?;
    // SAFETY: the function was built with `Entry`'s signature, in the platform's calling convention.
    let entry = unsafe { std::mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
    Ok((entry, natives))
}

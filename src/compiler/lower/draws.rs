//! Where draws come from, and the samplers that several built-ins share.

use super::Lower;
use crate::compiler::ir::{Primitive, Source, Val};
use crate::compiler::program::Expr;
use crate::data::table::{Type, Word, bits};
use crate::runtime::Keys;
use crate::runtime::random::{self, Site};

impl<'a> Lower<'a> {
    /// The full name of a site: what the checker calls it, and the stream.
    pub fn site_name(&self, site: &str) -> String {
        format!("{site}\0{}", self.plan.lanes[self.place.lane])
    }

    /// A site's bits for a choice that is made before the run.
    pub fn draw_in_advance(&self, site: &str) -> Word {
        Site::new(self.options.seed, &self.site_name(site)).draw(0)
    }

    /// This tuple's 64 random bits at a site.
    pub fn draw(&mut self, site: &str) -> Val {
        let name = self.site_name(site);
        // The code holds no seed, so it serves for any.
        let site = Site::new(0, &name);
        self.plan.seed = self.options.seed;
        if self.is_sharing() || self.program.id.is_some() {
            let (position, recurs) = (self.draw_position(), self.is_sharing());
            let draw = self.native("draw", Type::Int, &[position], move |run, words| {
                let site = site.seeded(run.seed);
                if recurs { run.scratch.recent_draws.draw(site, words[0]) } else { site.draw(words[0]) }
            });
            return draw.present();
        }
        let draws = &mut self.plan.draws;
        let index = *self.draw_indices.entry(name).or_insert_with(|| {
            draws.push(Some(site));
            draws.len() as u32 - 1
        });
        self.read(Type::Int, Source::Draw(index)).present()
    }

    pub fn is_sharing(&self) -> bool {
        !self.place.sharing.is_empty()
    }

    /// Within `write`, draws follow the value of `by`.
    pub fn sharing(&mut self, by: &'a Expr, write: impl FnOnce(&mut Self) -> Val) -> Val {
        self.place.sharing.push(by);
        let result = write(self);
        self.place.sharing.pop();
        result
    }

    pub fn draw_position(&mut self) -> Val {
        if let Some(by) = self.place.sharing.pop() {
            let operand = self.operand(by);
            self.place.sharing.push(by);
            let value = self.identified(operand, None);
            return self.position_of(&[value]);
        }
        let Some(id) = self.program.id else { return self.position() };
        self.ahead_once("position of the id", |b| {
            let values: Vec<_> = b.program.key.iter().chain([&id]).map(|&column| b.identified_cell(column)).collect();
            b.position_of(&values)
        })
    }

    /// Each value comes with its identity.
    pub(super) fn position_of(&mut self, values: &[[Val; 2]]) -> Val {
        let types: Vec<Type> = values.iter().map(|[value, _]| value.ty).collect();
        let position = self.native("position", Type::Int, values.as_flattened(), move |run, words| {
            random::position_of(Keys::parts(&types, words), run.texts)
        });
        position.present()
    }

    /// Uniform from 0 up to, but not including, 1. It takes the draw's high 53 bits.
    pub fn unit(&mut self, draw: Val) -> Val {
        let high = self.raw(Primitive::ShiftRight, draw, Val::int(11));
        let high = self.unary(Primitive::ToFloat, high);
        self.raw(Primitive::FloatMultiply, high, Val::float(1.0 / (1_u64 << 53) as f64))
    }

    /// The draw's lowest bit, which no other sampler takes.
    pub fn coin(&mut self, draw: Val) -> Val {
        self.raw(Primitive::And, draw, Val::int(1)).typed(Type::Bool)
    }

    pub fn with_random_sign(&mut self, value: Val, draw: Val) -> Val {
        if value.ty == Type::Float {
            // A choice between floats would be a branch that no processor can predict.
            let sign = self.raw(Primitive::ShiftLeft, draw, Val::int(63));
            return self.raw(Primitive::Xor, value, sign).typed(Type::Float).or_null(value.nullable);
        }
        let (coin, negated) = (self.coin(draw), self.negate(value));
        self.select(coin, negated, value)
    }

    pub fn gaussian(&mut self, draw: Val) -> Val {
        extern "C" fn gaussian(draw: Word, _: Word) -> Word {
            bits(random::gaussian(draw))
        }
        self.pure(Type::Float, gaussian, draw, Val::ZERO).present()
    }

    /// With a mean of 1.
    pub fn exponential(&mut self, draw: Val) -> Val {
        extern "C" fn exponential(draw: Word, _: Word) -> Word {
            bits(-libm::log(random::open_unit(draw)))
        }
        self.pure(Type::Float, exponential, draw, Val::ZERO).present()
    }

    /// The index of one of the weights, or their count if none is above zero. A null counts as zero.
    pub fn weighted_choice(&mut self, weights: &[Val], site: &str) -> Val {
        let (mut total, mut ends) = (Val::float(0.0), Vec::new());
        // The sum must stay finite.
        let most = Val::float(f64::MAX / (weights.len() + 1) as f64);
        for &weight in weights {
            let positive = self.less(Val::float(0.0), weight);
            let weight = self.select(positive, weight, Val::float(0.0)).present();
            let weight = self.min(weight, most);
            total = self.raw(Primitive::FloatAdd, total, weight);
            ends.push(total);
        }
        let draw = self.draw(site);
        let unit = self.unit(draw);
        let point = self.raw(Primitive::FloatMultiply, unit, total);
        ends.into_iter().fold(Val::ZERO, |index, end| {
            let passed = self.at_most(end, point);
            self.raw(Primitive::Add, index, passed)
        })
    }
}

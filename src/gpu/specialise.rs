//! Cuts a kernel down to one variant before a driver sees it.
//!
//! Drivers inline every call before they fold constants, so the branches that a variant never takes would cost more
//! time to compile than those that it does.

use std::collections::HashMap;

use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::compact::{KeepUnused, compact};
use naga::proc::IndexableLength;
use naga::valid::ModuleInfo;
use naga::{
    Arena, ArraySize, Block, Constant, Expression, Function, Handle, Literal, LocalVariable, Module, Statement, Type,
    TypeInner,
};

/// `constants` are the values of the module's overrides.
pub(super) fn specialise(
    module: &Module,
    info: &ModuleInfo,
    constants: impl Iterator<Item = (String, f64)>,
) -> Result<Module, Box<PipelineConstantError>> {
    let mut module = process_overrides(module, info, None, &constants.collect())?.0.into_owned();
    let flag = |(handle, constant): (_, &Constant)| match module.global_expressions[constant.init] {
        Expression::Literal(Literal::Bool(value)) => Some((handle, value)),
        _ => None,
    };
    let constants = HashMap::from_iter(module.constants.iter().filter_map(flag));
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for Function { body, expressions, local_variables, named_expressions, .. } in
        module.functions.iter_mut().map(|(_, function)| function).chain(entries)
    {
        let mut pruner = Pruner { expressions, local_variables, constants: &constants, operators: HashMap::new() };
        pruner.prune(body);
        // A name would keep an expression of a dropped branch alive.
        named_expressions.clear();
    }
    fix_array_lengths(&mut module);
    compact(&mut module, KeepUnused::No);
    Ok(module)
}

/// Turns the lengths that were overrides into numbers, since naga writes such arrays wrongly in WGSL, for a browser.
fn fix_array_lengths(module: &mut Module) {
    let fixed = |(handle, own): (_, &Type)| {
        let TypeInner::Array { base, size: size @ ArraySize::Pending(_), stride } = own.inner else { return None };
        let Ok(IndexableLength::Known(length)) = size.resolve(module.to_ctx()) else { return None };
        let inner = TypeInner::Array { base, size: ArraySize::Constant(length.try_into().ok()?), stride };
        // A type is unique by its name too, and the module may have the same array already.
        Some((handle, Type { name: Some(format!("fixed_{handle:?}")), inner }))
    };
    for (handle, own) in Vec::from_iter(module.types.iter().filter_map(fixed)) {
        module.types.replace(handle, own);
    }
}

fn always_leaves(statement: &Statement) -> bool {
    match statement {
        Statement::Block(inner) => inner.last().is_some_and(always_leaves),
        _ => matches!(statement, Statement::Return { .. } | Statement::Break | Statement::Continue),
    }
}

struct Pruner<'a> {
    expressions: &'a Arena<Expression>,
    local_variables: &'a Arena<LocalVariable>,
    constants: &'a HashMap<Handle<Constant>, bool>,
    /// The known results of `&&` and `||`. naga turns each into a branch that sets a nameless local.
    operators: HashMap<Handle<LocalVariable>, bool>,
}

impl Pruner<'_> {
    fn value_of(&self, expression: Handle<Expression>) -> Option<bool> {
        match self.expressions[expression] {
            Expression::Literal(Literal::Bool(value)) => Some(value),
            Expression::Constant(constant) => self.constants.get(&constant).copied(),
            Expression::Unary { expr, .. } => self.value_of(expr).map(|value| !value),
            Expression::Load { pointer } => self.operators.get(&self.nameless_local(pointer)?).copied(),
            _ => None,
        }
    }

    fn nameless_local(&self, pointer: Handle<Expression>) -> Option<Handle<LocalVariable>> {
        let Expression::LocalVariable(local) = self.expressions[pointer] else { return None };
        self.local_variables[local].name.is_none().then_some(local)
    }

    fn prune(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            match statement {
                Statement::If { condition, accept, reject } => match self.value_of(*condition) {
                    Some(holds) => {
                        let mut taken = std::mem::take(if holds { accept } else { reject });
                        self.prune(&mut taken);
                        self.note_operator(&taken);
                        *statement = Statement::Block(taken);
                    }
                    None => [accept, reject].into_iter().for_each(|inner| self.prune(inner)),
                },
                Statement::Loop { body, continuing, .. } => {
                    [body, continuing].into_iter().for_each(|inner| self.prune(inner))
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.prune(&mut case.body)),
                Statement::Block(inner) => self.prune(inner),
                _ => {}
            }
        }
        // A browser warns of each statement that cannot be reached.
        if let Some(last) = block.iter().position(always_leaves) {
            block.cull(last + 1..);
        }
    }

    fn note_operator(&mut self, taken: &Block) {
        if let Some(&Statement::Store { pointer, value }) = taken.last()
            && let Some(local) = self.nameless_local(pointer)
            && let Some(value) = self.value_of(value)
        {
            self.operators.insert(local, value);
        }
    }
}

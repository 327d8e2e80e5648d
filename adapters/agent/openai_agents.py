"""The OpenAI Agents SDK: `Runner.run(agent, items, run_config=emotion_run_config())`."""

import inspect
from dataclasses import replace
from typing import Any

from emoguard.adapters.agent.hook import EmotionHook
from emoguard.models.errors import InputError, needs_extra

with needs_extra("openai-agents"):
    from agents import Agent, GuardrailFunctionOutput, OutputGuardrail, RunConfig, RunContextWrapper
    from agents.run import CallModelData, ModelInputData


def emotion_run_config(hook: EmotionHook | None = None, base: RunConfig | None = None) -> RunConfig:
    """`base` with an input filter that adds guidance after its own, and an output guardrail that reports.

    It serves every agent of a run, and any number of runs. Callbacks get the run's `context` as theirs.
    """
    steps, base = (hook or EmotionHook()).steps, base or RunConfig()
    if steps.action != "report":
        raise InputError(
            f"the Agents SDK lets no guardrail {steps.action} a reply: decorate the function that calls Runner.run"
        )
    earlier_filter, without_handover = base.call_model_input_filter, replace(steps, on_handover=None)

    async def guide(data: CallModelData[Any]) -> ModelInputData:
        filtered = data.model_data if earlier_filter is None else earlier_filter(data)
        model_data = await filtered if inspect.isawaitable(filtered) else filtered
        return replace(model_data, input=(await steps.abefore(model_data.input, data.context)).messages)

    async def check(run: RunContextWrapper[Any], agent: Agent[Any], output: Any) -> GuardrailFunctionOutput:
        turn = await without_handover.abefore(run.turn_input, run.context)
        return GuardrailFunctionOutput(await steps.areview(output, turn), tripwire_triggered=False)

    guardrails = [*(base.output_guardrails or ()), OutputGuardrail(check, name="emoguard")]
    return replace(base, call_model_input_filter=guide, output_guardrails=guardrails)

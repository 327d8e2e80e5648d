"""An OpenAI Agents SDK run with guidance. Run: python examples/agent_openai_agents.py

Needs the `openai-agents` extra and no API key: the model is scripted, and this prints what it was sent.
"""

from agents import Agent, RunConfig, Runner, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message

from emoguard.adapters.agent.openai_agents import emotion_run_config

if __name__ == "__main__":
    set_tracing_disabled(True)
    model = ScriptedModel([[assistant_message("I will check the order now.")]])
    config = emotion_run_config(base=RunConfig(workflow_name="support"))
    result = Runner.run_sync(Agent(name="support", model=model), "you are a useless idiot", run_config=config)
    print(*model.calls[0].input, result.final_output, sep="\n")

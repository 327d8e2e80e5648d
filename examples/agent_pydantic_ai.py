"""A Pydantic AI agent with the capability. Run: python examples/agent_pydantic_ai.py

Needs the `pydantic-ai` extra and no API key: the model is a fake that is cheerful whatever it is told.
"""

from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from emoguard.adapters.agent import EmotionHook
from emoguard.adapters.agent.pydantic_ai import EmotionCapability

if __name__ == "__main__":
    model = TestModel(custom_output_text="Yay, I am so happy today!")
    agent = Agent(model, capabilities=[EmotionCapability(EmotionHook(action="replace"))])
    print(agent.run_sync("I feel so sad and lonely").output)

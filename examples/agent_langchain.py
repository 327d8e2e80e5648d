"""A LangChain agent with the middleware. Run: python examples/agent_langchain.py

Needs the `langchain` extra and no API key: the model is a fake whose first draft is rude.
"""

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import FakeListChatModel

from emoguard.adapters.agent import EmotionHook
from emoguard.adapters.agent.langchain import EmotionMiddleware

if __name__ == "__main__":
    model = FakeListChatModel(responses=["You are a stupid, useless idiot.", "I will check the order now."])
    agent = create_agent(model, middleware=[EmotionMiddleware(EmotionHook(action="retry"))])
    state = agent.invoke({"messages": [{"role": "user", "content": "you are a useless idiot"}]})
    print(state["messages"][-1].text)

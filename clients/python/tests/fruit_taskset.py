"""A verifiers.v1 taskset. Its harness only makes chat calls, where the built-in ones install programs."""

import httpx
import verifiers.v1 as vf

from rollgrade.verifiers_v1 import GroupEnv

__all__ = ["FruitTaskset", "GroupEnv", "OneCallHarness"]


class FruitData(vf.TaskData):
    answer: str = "a pear"
    delegates: bool = False


class FruitTask(vf.Task[FruitData]):
    pass


class FruitTaskset(vf.Taskset[FruitTask, vf.TasksetConfig]):
    def load(self):
        return [FruitTask(FruitData(prompt="Name a fruit.", system_prompt="Be warm."))]


class OneCallHarness(vf.Harness[vf.HarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(self, ctx, trace, runtime, endpoint, secret, mcp_urls, data, **_):
        messages = [
            {"role": "system", "content": data.system_prompt},
            {"role": "user", "content": data.prompt},
        ]
        async with httpx.AsyncClient(trust_env=False, timeout=60) as http:

            async def ask(messages):
                return await http.post(
                    f"{endpoint}/chat/completions",
                    json={"model": ctx.model, "messages": messages},
                    headers={"Authorization": f"Bearer {secret}"},
                )

            reply = await ask(messages)
            if data.delegates:
                await ask([{"role": "user", "content": "Help me."}])
                if hasattr(trace, "root_reply"):
                    trace.root_reply = reply.json()["choices"][0]["message"]["content"]
        return vf.ProgramResult(exit_code=int(reply.is_error), stdout="", stderr=reply.text)

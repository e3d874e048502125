"""A verifiers.v1 taskset. Its harness makes one chat call, where the built-in ones install programs."""

import httpx
import verifiers.v1 as vf

from rollgrade.verifiers_v1 import GroupEnv

__all__ = ["FruitTaskset", "GroupEnv", "OneCallHarness"]


class FruitData(vf.TaskData):
    answer: str = "a pear"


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
            reply = await http.post(
                f"{endpoint}/chat/completions",
                json={"model": ctx.model, "messages": messages},
                headers={"Authorization": f"Bearer {secret}"},
            )
        return vf.ProgramResult(exit_code=int(reply.is_error), stdout="", stderr=reply.text)

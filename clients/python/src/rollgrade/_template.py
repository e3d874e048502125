"""What a trainer's tokenizer knows of a completion: its special tokens, and how the template began it."""

import warnings
from collections.abc import Sequence
from typing import Any

from rollgrade._convert import turns
from rollgrade.errors import RollgradeWarning
from rollgrade.wire import Turns

PREFIX_LENGTH = 64


class TemplateReader:
    """Reads the completions of one batch as the model wrote them. `trainer` has the attributes of TRL's."""

    def __init__(self, trainer: Any) -> None:
        self._trainer = trainer
        self._processor: Any = getattr(trainer, "processing_class", None)
        self._tokenizer: Any = getattr(self._processor, "tokenizer", self._processor)
        added = getattr(self._tokenizer, "added_tokens_decoder", {})
        self._special = {id_ for id_, token in added.items() if token.special}
        self._special.update(getattr(self._tokenizer, "all_special_ids", ()))
        self._last: tuple[Any, str | None] = (None, None)

    def read(self, prompt: Any, completion: Any, ids: Sequence[int] | None) -> tuple[Turns, str | None]:
        """The completion, and the text that the template put before it."""
        given = turns(completion)
        text = _only_text(given)
        if text is None:
            return given, None
        if ids is not None and hasattr(self._tokenizer, "decode"):
            # Any other text has been parsed by TRL, or changed by the caller, and stands.
            if self._tokenizer.decode(list(ids), skip_special_tokens=True) != text:
                return given, None
            text = self.text_of(ids)
        whole: Turns = text if isinstance(given, str) else [{**given[0], "content": text}]
        return whole, self._prefix(prompt)

    def text_of(self, ids: Sequence[int]) -> str:
        """With the special tokens that mark reasoning, but without those at its end."""
        kept = list(ids)
        while kept and kept[-1] in self._special:
            kept.pop()
        return str(self._tokenizer.decode(kept, skip_special_tokens=False))

    def is_end(self, token: int) -> bool:
        """Where the trainer does not list its end tokens, any special one may be among them."""
        ends = getattr(self._trainer, "eos_token_ids", self._special)
        own = (getattr(self._tokenizer, name, None) for name in ("eos_token_id", "pad_token_id"))
        return token in ends or token in own

    def _prefix(self, prompt: Any) -> str | None:
        # The server reads the end of a prompt that is text.
        if isinstance(prompt, str) or not hasattr(self._processor, "apply_chat_template"):
            return None
        if turns(prompt) != self._last[0]:
            self._last = (turns(prompt), self._render(prompt))
        return self._last[1]

    def _render(self, prompt: Any) -> str | None:
        try:
            rendered: str = self._processor.apply_chat_template(
                prompt,
                chat_template=getattr(self._trainer, "chat_template", None),
                tools=getattr(self._trainer, "tools", None) or None,
                add_generation_prompt=True,
                tokenize=False,
                **(getattr(self._trainer, "chat_template_kwargs", None) or {}),
            )
        except Exception as error:  # A template may raise anything.
            warnings.warn(
                f"The chat template could not be applied ({type(error).__name__}), so it is unknown whether "
                "it opens the reasoning. If it does, set the server's reasoning option.",
                RollgradeWarning,
                stacklevel=2,
            )
            return None
        return rendered[-PREFIX_LENGTH:]


def _only_text(completion: Turns) -> str | None:
    if isinstance(completion, str):
        return completion
    if not isinstance(completion, list) or len(completion) != 1 or not isinstance(completion[0], dict):
        return None
    content = completion[0].get("content")
    is_bare = not any(value for name, value in completion[0].items() if name not in ("role", "content"))
    return content if is_bare and isinstance(content, str) else None

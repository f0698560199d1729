"""What the tools that trace a fix share."""

from typing import Annotated

from pydantic import Field

SourceName = Annotated[
    str, Field(description="A repository inside the file roots, or an https URL.")
]

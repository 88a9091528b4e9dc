"""Which codes and names mean which dementia."""

from adrd_assets.settings.base import Section, UserFile


class VocabularySettings(Section):
    """Which codes and names mean which dementia."""

    dementia_codes: UserFile | None = None
    """A CSV file of `label,system,code` whose rows win over the shipped list. The label `none` takes a code out."""
    dementia_names: UserFile | None = None
    """A CSV file of `label,pattern`: regular expressions for diagnosis names, tried before the shipped ones."""
    replace_lists: bool = False
    """Use each file that you name in place of the shipped list, rather than on top of it."""
    to_icd9: bool = True
    """Translate other diagnoses to ICD-9-CM, so that one disease is one code. Turn it off if all are ICD-10."""

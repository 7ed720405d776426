from .attachment_function import SMOOTHINGS as SMOOTHINGS
from .simulate import power_attachment as power_attachment
